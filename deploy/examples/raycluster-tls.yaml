# A RayCluster with mutual TLS. Each pod makes its key at start, with mode 0600,
# so gcs-waiter must run as the same user. The CA comes from a Secret:
#   kubectl create secret generic ray-ca --from-file=ca.crt --from-file=ca.key
# Of the operator it needs nothing. Until ENABLE_INIT_CONTAINER_INJECTION=false
# is set there, KubeRay's own wait runs once after ours.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tls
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
        initContainers:
          - &make-certificate
            name: make-certificate
            image: rayproject/ray:2.54.0
            command: [/bin/bash, -euc, --]
            args:
              - |
                cd /etc/ray/tls
                cat /etc/ray/ca/ca.crt >ca.crt
                openssl req -new -newkey rsa:2048 -nodes -keyout tls.key -subj /CN=ray -out tls.csr
                echo "subjectAltName=DNS:localhost,DNS:$FQ_RAY_IP,IP:127.0.0.1,IP:$POD_IP" >names
                openssl x509 -req -in tls.csr -CA ca.crt -CAkey /etc/ray/ca/ca.key -CAcreateserial -days 365 -extfile names -out tls.crt
            env:
              - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            volumeMounts:
              - {name: ca, mountPath: /etc/ray/ca, readOnly: true}
              - {name: tls, mountPath: /etc/ray/tls}
            resources:
              limits: {cpu: 500m, memory: 64Mi}
            securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
        containers:
          - name: ray-head
            image: rayproject/ray:2.54.0
            env:
              - {name: RAY_USE_TLS, value: "1"}
              - {name: RAY_TLS_CA_CERT, value: /etc/ray/tls/ca.crt}
              - {name: RAY_TLS_SERVER_CERT, value: /etc/ray/tls/tls.crt}
              - {name: RAY_TLS_SERVER_KEY, value: /etc/ray/tls/tls.key}
            volumeMounts:
              - {name: tls, mountPath: /etc/ray/tls, readOnly: true}
            resources:
              limits: {cpu: "1", memory: 4Gi}
            securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        volumes:
          - {name: ca, secret: {secretName: ray-ca}}
          - {name: tls, emptyDir: {}}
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
            - *make-certificate
            - name: gcs-waiter
              image: registry.example.com/gcs-waiter:dev
              # The port is the head's rayStartParams.port.
              args: ["$(FQ_RAY_IP):6379"]
              env:
                - {name: RAY_USE_TLS, value: "1"}
                - {name: RAY_TLS_CA_CERT, value: /etc/ray/tls/ca.crt}
                - {name: RAY_TLS_SERVER_CERT, value: /etc/ray/tls/tls.crt}
                - {name: RAY_TLS_SERVER_KEY, value: /etc/ray/tls/tls.key}
              volumeMounts:
                - {name: tls, mountPath: /etc/ray/tls, readOnly: true}
              resources:
                requests: {cpu: 100m, memory: 32Mi}
                limits: {cpu: 100m, memory: 32Mi}
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
          containers:
            - name: ray-worker
              image: rayproject/ray:2.54.0
              env:
                - {name: RAY_USE_TLS, value: "1"}
                - {name: RAY_TLS_CA_CERT, value: /etc/ray/tls/ca.crt}
                - {name: RAY_TLS_SERVER_CERT, value: /etc/ray/tls/tls.crt}
                - {name: RAY_TLS_SERVER_KEY, value: /etc/ray/tls/tls.key}
              volumeMounts:
                - {name: tls, mountPath: /etc/ray/tls, readOnly: true}
              resources:
                limits: {cpu: "1", memory: 4Gi}
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumes:
            - {name: ca, secret: {secretName: ray-ca}}
            - {name: tls, emptyDir: {}}
