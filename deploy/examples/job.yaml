# A Job that starts once the cluster behind the Service ray-head has three nodes.
apiVersion: batch/v1
kind: Job
metadata:
  name: ray-job
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 100
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # Does nothing, but has the node pull the Ray image while the workers join.
        - name: pull-ray-image
          image: rayproject/ray:2.54.0
          command: ["true"]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {cpu: 100m, memory: 32Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
        - name: gcs-waiter
          image: registry.example.com/gcs-waiter:dev
          args: ["ray-head:6379", --min-nodes=3, --timeout=15m]
          # More memory than a plain wait, for the list of nodes.
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: 100m, memory: 64Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
      containers:
        - name: main
          image: rayproject/ray:2.54.0
          # Your program goes here.
          command: [ray, status, "--address=ray-head:6379"]
          resources:
            limits: {cpu: "1", memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
