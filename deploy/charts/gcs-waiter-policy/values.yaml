# The gcs-waiter image that you pushed. Required.
image: ""
imagePullPolicy: IfNotPresent
# A Secret to add to the pod's imagePullSecrets. It must be in the pod's namespace.
imagePullSecret: ""

# Each is both request and limit, so that a Guaranteed pod stays Guaranteed.
resources:
  wait: {cpu: 100m, memory: 32Mi}
  # Copying also holds the binary in the page cache a second time.
  install: {cpu: 100m, memory: 64Mi}
