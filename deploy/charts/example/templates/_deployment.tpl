{{/* A Deployment, up to the end of its Ray container. */}}
{{- define "example.deployment" -}}
{{- $name := printf "%s-%s" .root.Release.Name .role | quote -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 100
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: ray
          image: {{ .root.Values.rayImage | quote }}
          command: {{ concat (list "ray" "start" "--block" "--num-cpus=1") .flags | toJson }}
          resources:
            limits: {cpu: "1", memory: 4Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
{{- end }}
