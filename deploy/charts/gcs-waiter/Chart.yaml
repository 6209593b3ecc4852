apiVersion: v2
name: gcs-waiter
description: Named templates for gcs-waiter as an init container and as a sidecar
type: library
version: 0.1.0
