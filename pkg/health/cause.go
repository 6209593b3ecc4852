package health

import (
	"strconv"
	"strings"
)

// Cause is the kind of a failure. Its value is a stable name, used in JSON and
// in metrics. Later releases may add causes.
type Cause string

// The causes, in the order of the steps at which they show.
const (
	NoClusterRecorded     Cause = "no_cluster_recorded"
	FileUnusable          Cause = "file_unusable"
	NameNotFound          Cause = "name_not_found"
	WrongClusterDomain    Cause = "wrong_cluster_domain"
	DNSUnavailable        Cause = "dns_unavailable"
	ConnectionRefused     Cause = "connection_refused"
	PacketsDropped        Cause = "packets_dropped"
	NoRoute               Cause = "no_route"
	LocalError            Cause = "local_error"
	ConnectionClosed      Cause = "connection_closed"
	ProxyError            Cause = "proxy_error"
	NoAnswer              Cause = "no_answer"
	RedisOnPort           Cause = "redis_on_port"
	HTTPOnPort            Cause = "http_on_port"
	RayClientOnPort       Cause = "ray_client_on_port"
	OtherGRPCOnPort       Cause = "other_grpc_on_port"
	UnknownProtocol       Cause = "unknown_protocol"
	TLSRequired           Cause = "tls_required"
	TLSNotOffered         Cause = "tls_not_offered"
	TLSUnknownCA          Cause = "tls_unknown_ca"
	TLSExpired            Cause = "tls_expired"
	TLSNameMismatch       Cause = "tls_name_mismatch"
	TLSCertificateRefused Cause = "tls_certificate_refused"
	TLSClientRefused      Cause = "tls_client_refused"
	TLSHandshakeFailed    Cause = "tls_handshake_failed"
	TokenMissing          Cause = "token_missing"
	TokenRefused          Cause = "token_refused"
	GCSError              Cause = "gcs_error"
	VersionMismatch       Cause = "version_mismatch"
	ComponentUnhealthy    Cause = "component_unhealthy"
	ReplyTooLarge         Cause = "reply_too_large"
	ClusterTooSmall       Cause = "cluster_too_small"
)

// Causes returns every cause.
func Causes() []Cause {
	causes := make([]Cause, len(advice))
	for i, entry := range advice {
		causes[i] = entry.cause
	}
	return causes
}

const (
	checkPort = "Give the port of the head's \"ray start --port\", usually 6379."
	headPods  = "{-n} -l ray.io/node-type=head"
)

// advice holds each cause's next step. In Kubernetes, kubeHint replaces hint.
var advice = []struct {
	cause          Cause
	hint, kubeHint string
}{
	{NoClusterRecorded, "Give the head's HOST:PORT, or start one here: ray start --head", ""},
	{FileUnusable, "Check that the file is there, complete, and readable by the user that runs gcs-waiter.",
		"Mount the file into this container too, and run it as the Ray container's user."},
	{NameNotFound, "Check the spelling. If only NSS knows the name (getent hosts {host}), pass the IP address instead.",
		"The head pod may have no IP yet. See whether it is scheduled: kubectl describe pod" + headPods},
	{WrongClusterDomain, "Use that name. If KubeRay chose the address, set CLUSTER_DOMAIN on the operator.", ""},
	{DNSUnavailable, "Check the name servers in /etc/resolv.conf, or pass the IP address instead.",
		"Allow egress to the cluster's DNS on port 53, UDP and TCP, and check that it runs: kubectl get networkpolicy{-n}"},
	{ConnectionRefused, "The machine is up but no GCS listens there. Check the port, and read logs/gcs_server.out in the head's Ray session.",
		"The head is up but its GCS is not: starting, crash-looping, or stuck on its Redis. Read its log: kubectl logs" + headPods},
	{PacketsDropped, "Check that the head is running, and that firewalls allow TCP port {port} from here.",
		"A NetworkPolicy may block port {port}, or the head pod is gone: kubectl get networkpolicy,pod{-n} -o wide"},
	{NoRoute, "Check the address, that the head's machine is on, and this machine's routes or VPN.",
		"The head pod may be gone, or its node's network is down: kubectl get pod" + headPods + " -o wide"},
	{LocalError, "The fault is on this machine. Check its limits on open files and local ports.", ""},
	{ConnectionClosed, "A proxy or tunnel with nothing behind it does this, and so does a GCS that crashes. Check both.",
		"A mesh proxy that is not ready does this. In a mesh, wait inside the Ray container; else read the head's log: kubectl logs" + headPods},
	{ProxyError, "The proxy cannot or may not reach the GCS. Check that the head is up, and the proxy's routes.",
		"The proxy cannot or may not reach the GCS. Check the mesh's rules for port {port}, and the head: kubectl get pod" + headPods},
	{NoAnswer, "The GCS may be frozen or overloaded. Check the head's CPU and memory, or raise --attempt-timeout.",
		"The GCS may be frozen or overloaded. Check the head's CPU and memory: kubectl top pod" + headPods},
	{RedisOnPort, "Redis and the GCS share the default port 6379. Give the Ray head's address, not that of its Redis.", ""},
	{HTTPOnPort, checkPort, ""},
	{RayClientOnPort, checkPort, ""},
	{OtherGRPCOnPort, checkPort, ""},
	{UnknownProtocol, checkPort, ""},
	{TLSRequired, "Set RAY_USE_TLS=1, RAY_TLS_CA_CERT, RAY_TLS_SERVER_CERT and RAY_TLS_SERVER_KEY here, as for Ray.", ""},
	{TLSNotOffered, "Unset RAY_USE_TLS here, or turn TLS on for the head too.", ""},
	{TLSUnknownCA, "Point RAY_TLS_CA_CERT at the CA that signed the head's certificate.", ""},
	{TLSExpired, "Renew the certificate and restart the head, or correct this machine's clock.", ""},
	{TLSNameMismatch, "Add the name to the head's certificate, or give one of its names with --tls-server-name.", ""},
	{TLSCertificateRefused, "Issue the certificates again (SHA-256, a CA with CA:TRUE, server and client use), or pass --tls-skip-verify.", ""},
	{TLSClientRefused, "Set RAY_TLS_SERVER_CERT and RAY_TLS_SERVER_KEY to a valid certificate from the head's CA.", ""},
	{TLSHandshakeFailed, "Check that the GCS, or a proxy before it, offers TLS 1.2 or later with HTTP/2.", ""},
	{TokenMissing, "Set RAY_AUTH_MODE=token, and RAY_AUTH_TOKEN or RAY_AUTH_TOKEN_PATH to the head's token.",
		"Give this container RAY_AUTH_MODE=token and RAY_AUTH_TOKEN. KubeRay adds them only to an init container named wait-gcs-ready."},
	{TokenRefused, "Use the token that the head was started with. If it was changed since, restart the head.", ""},
	{GCSError, "Read logs/gcs_server.out in the head's Ray session.",
		"Read the head's log, and logs/gcs_server.out in its Ray session: kubectl logs" + headPods},
	{VersionMismatch, "Run the same Ray version on the head and the workers, or correct --ray-version.", ""},
	{ComponentUnhealthy, "Only ray_client_server sends heartbeats. Read logs/ray_client_server.err on the head, and compare the clocks.", ""},
	{ReplyTooLarge, "Have the head keep fewer dead nodes (RAY_maximum_gcs_dead_node_cached_count), or wait without --min-nodes and --min-resource.", ""},
	{ClusterTooSmall, "See which nodes have joined: ray status. Workers must not wait for the cluster's size themselves.",
		"See which workers are not running: kubectl get pod{-n} -l ray.io/node-type=worker"},
}

func (c Cause) hint(address Address, inPod bool) string {
	namespace, _, isService := address.service()
	if isService {
		namespace = " -n " + namespace
	}
	for _, entry := range advice {
		if entry.cause != c {
			continue
		}
		hint := entry.hint
		if entry.kubeHint != "" && (inPod || isService) {
			hint = entry.kubeHint
		}
		hint = strings.ReplaceAll(hint, "{-n}", namespace)
		hint = strings.ReplaceAll(hint, "{host}", address.Host)
		return strings.ReplaceAll(hint, "{port}", strconv.Itoa(int(address.Port)))
	}
	return ""
}
