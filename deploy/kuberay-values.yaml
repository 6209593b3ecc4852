# Values for KubeRay's own ray-cluster chart. Each of additionalWorkerGroups
# takes the same initContainers.
# Of the operator it needs nothing. Until ENABLE_INIT_CONTAINER_INJECTION=false
# is set there, KubeRay's own wait runs once after ours.
image:
  repository: rayproject/ray
  tag: 2.54.0 # the same as in pull-ray-image

head:
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 100
    seccompProfile: {type: RuntimeDefault}
  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}

worker:
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 100
    seccompProfile: {type: RuntimeDefault}
  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  initContainers:
    # Does nothing, but has the node pull the Ray image while the head starts.
    - name: pull-ray-image
      image: rayproject/ray:2.54.0
      command: ["true"]
      resources:
        requests: {cpu: 100m, memory: 32Mi}
        limits: {cpu: 100m, memory: 32Mi}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
    - name: gcs-waiter
      image: registry.example.com/gcs-waiter:dev
      # The port is the head's rayStartParams.port.
      args: ["$(FQ_RAY_IP):6379"]
      resources:
        requests: {cpu: 100m, memory: 32Mi}
        limits: {cpu: 100m, memory: 32Mi}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
