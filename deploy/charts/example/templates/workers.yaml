{{- $address := printf "%s-head:%d" .Release.Name (int .Values.port) -}}
{{- $flags := list (print "--address=" $address) -}}
{{- $wait := dict "root" $ "address" $address "rayImage" .Values.rayImage -}}
{{ include "example.deployment" (dict "root" $ "role" "workers-init" "flags" $flags) }}
      initContainers:
        {{- include "gcs-waiter.initContainers" $wait | nindent 8 }}
---
{{ include "example.deployment" (dict "root" $ "role" "workers-sidecar" "flags" $flags) }}
      initContainers:
        {{- include "gcs-waiter.workerSidecar" $wait | nindent 8 }}
