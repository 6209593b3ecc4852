# A RayCluster for a service mesh in which init containers have no network:
# workers wait inside the Ray container. The operator needs
# ENABLE_INIT_CONTAINER_INJECTION=false, or its own wait would never end.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: mesh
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
        metadata:
          annotations:
            # Without this, KubeRay would start Ray even if the wait failed.
            ray.io/overwrite-container-cmd: "true"
        spec:
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 100
            seccompProfile: {type: RuntimeDefault}
          initContainers:
            - name: install-gcs-waiter
              image: registry.example.com/gcs-waiter:dev
              args: [install, /opt/gcs-waiter]
              volumeMounts:
                - {name: gcs-waiter, mountPath: /opt/gcs-waiter}
              resources:
                requests: {cpu: 100m, memory: 64Mi}
                limits: {cpu: 100m, memory: 64Mi}
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
          containers:
            - name: ray-worker
              image: rayproject/ray:2.54.0
              # KubeRay gives this container the address, TLS and token settings.
              command: [/opt/gcs-waiter/gcs-waiter, --, /bin/bash, -c]
              # Its generated "ray start", with the GPU and memory flags.
              args: ["ulimit -n 65536; $(KUBERAY_GEN_RAY_START_CMD)"]
              # Holds back KubeRay's liveness probe, which would end the wait after 10 minutes.
              startupProbe:
                exec:
                  command: [/opt/gcs-waiter/gcs-waiter, check, --quiet]
                periodSeconds: 5
                timeoutSeconds: 7
                failureThreshold: 17280 # a day
              volumeMounts:
                - {name: gcs-waiter, mountPath: /opt/gcs-waiter, readOnly: true}
              resources:
                limits: {cpu: "1", memory: 4Gi, nvidia.com/gpu: 2}
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumes:
            - {name: gcs-waiter, emptyDir: {}}
