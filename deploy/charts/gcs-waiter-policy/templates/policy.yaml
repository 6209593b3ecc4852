{{- $image := required "set image to the gcs-waiter image that you pushed" .Values.image -}}
apiVersion: {{ include "policy.apiVersion" . }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ .Release.Name | quote }}
spec:
  # On any error the pod keeps KubeRay's loop.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    objectSelector:
      matchLabels:
        ray.io/node-type: worker

  matchConditions:
    - name: has-one-wait
      expression: object.spec.?initContainers.orValue([]).exists_one(c, c.name == "wait-gcs-ready")
    # The whole script must be KubeRay's: a copy that does more would lose that.
    - name: wait-is-kuberays-loop
      expression: |
        object.spec.?initContainers.orValue([]).exists(c,
          c.name == "wait-gcs-ready" &&
          c.?command.orValue([]).join(" ").matches("^/bin/bash -(c|lc|cl) --$") &&
          c.?args.orValue([]).size() == 1 &&
          c.args[0].matches(
            r'^\s*SECONDS=0\s+while true; do\s+if \(\( SECONDS <= 120 \)\); then' +
            r'\s+if ray health-check --address [\w.-]+:\d+ > /dev/null 2>&1; then' +
            r'(\s+(echo "[^"(`]*"|break|fi|else|sleep 5|if ray health-check --address [\w.-]+:\d+; then))+' +
            r'\s+done\s*$'))
    - name: our-names-are-free
      expression: |
        !object.spec.?volumes.orValue([]).exists(v, v.name == "gcs-waiter-policy") &&
        !(object.spec.?initContainers.orValue([]) + object.spec.containers).exists(c,
          c.name == "gcs-waiter-policy" || c.?volumeMounts.orValue([]).exists(m, m.mountPath == "/.gcs-waiter"))

  variables:
    - name: index
      expression: object.spec.initContainers.map(c, c.name).indexOf("wait-gcs-ready")
    - name: wait
      expression: object.spec.initContainers[variables.index]
    - name: path
      expression: '"/spec/initContainers/" + string(variables.index)'
    # From the script, as users override RAY_ADDRESS and no variable has the port.
    - name: address
      expression: variables.wait.args[0].find(r"--address \S+").split(" ")[1]

  # One patch, so that a pod gets all of it or none.
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        # A login shell stays, with its resources: its profile may set Ray's variables.
        expression: |
          (variables.wait.command[1] == "-c" ? [
            JSONPatch{op: "add", path: variables.path + "/command", value: ["/.gcs-waiter/gcs-waiter"]},
            JSONPatch{op: "add", path: variables.path + "/args", value: [variables.address]},
            JSONPatch{op: "add", path: variables.path + "/resources", value: {{ include "policy.resources" .Values.resources.wait }}}
          ] : [
            JSONPatch{op: "add", path: variables.path + "/args", value: ["exec /.gcs-waiter/gcs-waiter " + variables.address]}
          ]) +
          (has(variables.wait.volumeMounts) ? [] : [JSONPatch{op: "add", path: variables.path + "/volumeMounts", value: []}]) +
          (has(object.spec.volumes) ? [] : [JSONPatch{op: "add", path: "/spec/volumes", value: []}]) +
          {{- with .Values.imagePullSecret }}
          (has(object.spec.imagePullSecrets) ? [] : [JSONPatch{op: "add", path: "/spec/imagePullSecrets", value: []}]) +
          (object.spec.?imagePullSecrets.orValue([]).exists(s, s.name == {{ toJson . }}) ? [] : [
            JSONPatch{op: "add", path: "/spec/imagePullSecrets/-", value: {"name": {{ toJson . }}}}
          ]) +
          {{- end }}
          [
            JSONPatch{op: "add", path: "/spec/volumes/-", value: {"name": dyn("gcs-waiter-policy"), "emptyDir": dyn({})}},
            JSONPatch{op: "add", path: variables.path + "/volumeMounts/-", value: {
              "name": dyn("gcs-waiter-policy"), "mountPath": dyn("/.gcs-waiter"), "readOnly": dyn(true)
            }},
            JSONPatch{op: "add", path: variables.path, value: {
              "name": dyn("gcs-waiter-policy"),
              "image": dyn({{ toJson $image }}),
              "imagePullPolicy": dyn({{ toJson .Values.imagePullPolicy }}),
              "args": dyn(["install", "/.gcs-waiter"]),
              "volumeMounts": dyn([{"name": "gcs-waiter-policy", "mountPath": "/.gcs-waiter"}]),
              "resources": dyn({{ include "policy.resources" .Values.resources.install }}),
              "securityContext": dyn({
                "runAsNonRoot": dyn(object.spec.?securityContext.?runAsUser.orValue(1000) != 0),
                "allowPrivilegeEscalation": dyn(false),
                "readOnlyRootFilesystem": dyn(true),
                "capabilities": dyn({"drop": ["ALL"]}),
                "seccompProfile": dyn({"type": "RuntimeDefault"})
              })
            }}
          ]
