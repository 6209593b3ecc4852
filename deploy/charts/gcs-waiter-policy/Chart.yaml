apiVersion: v2
name: gcs-waiter-policy
description: Has KubeRay's wait-gcs-ready container run gcs-waiter, in namespaces that opt in
version: 0.1.0
kubeVersion: ">=1.34.0-0"
