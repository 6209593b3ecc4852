{{/* The policy API is beta in Kubernetes 1.34 and stable from 1.36. */}}
{{- define "policy.apiVersion" -}}
admissionregistration.k8s.io/{{ .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" | ternary "v1" "v1beta1" }}
{{- end }}

{{/* A size as a CEL map of equal requests and limits. */}}
{{- define "policy.resources" -}}
{{- $size := dict "cpu" (toString .cpu) "memory" .memory -}}
{{ dict "requests" $size "limits" $size | toJson }}
{{- end }}
