apiVersion: v2
name: example
description: Ray without KubeRay, showing each template of the gcs-waiter library chart
version: 0.1.0
dependencies:
  - {name: gcs-waiter, version: 0.1.0, repository: "file://../gcs-waiter"}
