# A RayCluster with token authentication, which takes KubeRay 1.5.1 or later.
# Until ENABLE_INIT_CONTAINER_INJECTION=false is set on the operator, KubeRay's
# own wait runs once after ours.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: token
spec:
  rayVersion: "2.54.0"
  authOptions:
    mode: token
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
              env:
                - {name: RAY_AUTH_MODE, value: token}
                - name: RAY_AUTH_TOKEN
                  valueFrom:
                    # KubeRay makes this Secret, and names it after the cluster.
                    secretKeyRef: {name: token, key: auth_token}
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
