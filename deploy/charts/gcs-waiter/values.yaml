# In your chart, these go under the key "gcs-waiter".

# The gcs-waiter image that you pushed. Required.
image: ""
imagePullPolicy: IfNotPresent

# More flags, as in ["--log-format=json"].
args: []
# Ray's TLS and token variables, and the mounts of the files that they name.
env: []
volumeMounts: []

# Passes the restricted Pod Security level. To read a private key, add the Ray
# container's runAsUser if it is not the pod's or 1000.
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}

# Requests equal limits, so that a Guaranteed pod stays Guaranteed.
initContainer:
  resources:
    requests: {cpu: 100m, memory: 32Mi}
    limits: {cpu: 100m, memory: 32Mi}

sidecar:
  port: 8081
  # How long a worker's sidecar may wait before the kubelet restarts it.
  startupHours: 24
  # On workers only. It takes every worker out of service while the head restarts.
  readinessProbe: false
  resources:
    requests: {cpu: 50m, memory: 48Mi}
    limits: {cpu: 50m, memory: 48Mi}
