# A RayCluster whose workers wait with gcs-waiter.
# Of the operator it needs nothing. Until ENABLE_INIT_CONTAINER_INJECTION=false
# is set there, KubeRay's own wait runs once after ours.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: plain
spec:
  rayVersion: "2.54.0"
  headGroupSpec:
    rayStartParams:
      port: "6379"
    template:
      spec:
        securityContext:
          runAsNonRoot: true
          runAsUser: 1000
          runAsGroup: 100
          seccompProfile: {type: RuntimeDefault}
        containers:
          - name: ray-head
            image: rayproject/ray:2.54.0
            resources:
              limits: {cpu: "1", memory: 4Gi}
            securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  workerGroupSpecs:
    - groupName: workers
      replicas: 1
      minReplicas: 0
      maxReplicas: 10
      rayStartParams: {}
      template:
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
              # The port is the head's rayStartParams.port.
              args: ["$(FQ_RAY_IP):6379"]
              resources:
                requests: {cpu: 100m, memory: 32Mi}
                limits: {cpu: 100m, memory: 32Mi}
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
          containers:
            - name: ray-worker
              image: rayproject/ray:2.54.0
              resources:
                limits: {cpu: "1", memory: 4Gi}
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
