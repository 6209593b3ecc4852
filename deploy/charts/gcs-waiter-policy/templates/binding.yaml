apiVersion: {{ include "policy.apiVersion" . }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ .Release.Name | quote }}
spec:
  policyName: {{ .Release.Name | quote }}
  matchResources:
    namespaceSelector:
      matchLabels:
        gcs-waiter: enabled
