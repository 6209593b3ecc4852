# Ray workers without KubeRay, for a head behind the Service ray-head.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ray-workers
spec:
  replicas: 2
  selector:
    matchLabels: {app: ray-workers}
  template:
    metadata:
      labels: {app: ray-workers}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 100
        seccompProfile: {type: RuntimeDefault}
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
          args: ["ray-head:6379"]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: 100m, memory: 32Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
      containers:
        - name: ray-worker
          image: rayproject/ray:2.54.0
          command: [ray, start, --block, "--address=ray-head:6379", --num-cpus=1]
          resources:
            limits: {cpu: "1", memory: 4Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
