{{/*
Each template takes a dict and returns list items:
  root      your chart's $
  address   the GCS's HOST:PORT
  rayImage  the Ray container's image; not for the head
*/}}

{{/* For a worker's initContainers: wait, then exit. */}}
{{- define "gcs-waiter.initContainers" -}}
{{- $values := index .root.Values "gcs-waiter" -}}
{{ include "gcs-waiter._pull" . }}
{{ include "gcs-waiter._container" (merge (dict "name" "gcs-waiter" "args" list "resources" $values.initContainer.resources) .) }}
{{- end }}

{{/* For a worker's initContainers: a native sidecar that holds back the Ray container. */}}
{{- define "gcs-waiter.workerSidecar" -}}
{{- $sidecar := (index .root.Values "gcs-waiter").sidecar -}}
{{ include "gcs-waiter._pull" . }}
{{ include "gcs-waiter.headSidecar" . }}
  restartPolicy: Always
  startupProbe:
    httpGet: {path: /readyz, port: gcs-waiter}
    periodSeconds: 1
    failureThreshold: {{ mul $sidecar.startupHours 3600 }}
  {{- if $sidecar.readinessProbe }}
  readinessProbe:
    httpGet: {path: /readyz, port: gcs-waiter}
  {{- end }}
{{- end }}

{{/* For the head's containers: it gates nothing, or the head would wait for itself. */}}
{{- define "gcs-waiter.headSidecar" -}}
{{- $sidecar := (index .root.Values "gcs-waiter").sidecar -}}
{{- $args := list "serve" (printf "--listen=:%d" (int $sidecar.port)) -}}
{{ include "gcs-waiter._container" (merge (dict "name" "gcs-waiter-sidecar" "args" $args "resources" $sidecar.resources) .) }}
  ports:
    - {name: gcs-waiter, containerPort: {{ int $sidecar.port }}}
  livenessProbe:
    httpGet: {path: /livez, port: gcs-waiter}
{{- end }}

{{- define "gcs-waiter._container" -}}
{{- $values := index .root.Values "gcs-waiter" -}}
{{- $address := required "give the gcs-waiter template an address, the GCS's HOST:PORT" .address -}}
- name: {{ .name }}
  image: {{ required "set gcs-waiter.image to the image that you pushed" $values.image | toJson }}
  imagePullPolicy: {{ $values.imagePullPolicy }}
  args: {{ concat .args (list (printf "--address=%v" $address)) ($values.args | default list) | toJson }}
  env: {{ toJson $values.env }}
  volumeMounts: {{ toJson $values.volumeMounts }}
  resources: {{ toJson .resources }}
  securityContext: {{ toJson $values.securityContext }}
{{- end }}

{{/* Does nothing, but has the node pull the Ray image while the head starts. */}}
{{- define "gcs-waiter._pull" -}}
{{- $values := index .root.Values "gcs-waiter" -}}
- name: pull-ray-image
  image: {{ required "give the gcs-waiter template a rayImage, so that it is pulled during the wait" .rayImage | toJson }}
  command: ["true"]
  resources: {{ toJson $values.initContainer.resources }}
  {{- /* A Ray image may run as root, or name its user, which runAsNonRoot refuses. */}}
  securityContext: {{ merge (dict) $values.securityContext (dict "runAsUser" 1000) | toJson }}
{{- end }}
