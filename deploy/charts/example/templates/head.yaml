{{- $port := int .Values.port -}}
{{ include "example.deployment" (dict "root" $ "role" "head" "flags" (list "--head" (printf "--port=%d" $port))) }}
        {{- include "gcs-waiter.headSidecar" (dict "root" $ "address" (printf "127.0.0.1:%d" $port)) | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-head
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: {{ .Release.Name }}-head}
  ports:
    - {name: gcs, port: {{ $port }}}
