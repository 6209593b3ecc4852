package health

import (
	"net/netip"
	"os"
	"strings"
)

// resolvConf is what we need of /etc/resolv.conf to spend queries well and to
// explain failures. net.Resolver reads the file for itself.
type resolvConf struct {
	servers []netip.AddrPort
	search  []string
}

func readResolvConf() resolvConf {
	// Without the file, there is just nothing to go by.
	content, _ := os.ReadFile("/etc/resolv.conf")
	return parseResolvConf(string(content))
}

func parseResolvConf(content string) resolvConf {
	const maxServers = 3 // as in libc and in package net
	var conf resolvConf
	for line := range strings.Lines(content) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		switch fields[0] {
		case "nameserver":
			if ip, err := netip.ParseAddr(fields[1]); err == nil && len(conf.servers) < maxServers {
				conf.servers = append(conf.servers, netip.AddrPortFrom(ip, 53))
			}
		case "search", "domain":
			conf.search = nil
			for _, domain := range fields[1:] {
				if domain = strings.ToLower(strings.Trim(domain, ".")); domain != "" {
					conf.search = append(conf.search, domain)
				}
			}
		}
	}
	return conf
}

// clusterDomain is empty outside a Kubernetes pod.
func (c resolvConf) clusterDomain() string {
	for _, domain := range c.search {
		if cluster, ok := strings.CutPrefix(domain, "svc."); ok {
			return cluster
		}
	}
	return ""
}

// prefersIPv6 guesses the network's address family from its name server.
func (c resolvConf) prefersIPv6() bool {
	return len(c.servers) > 0 && c.servers[0].Addr().Is6() && !c.servers[0].Addr().IsLoopback()
}

// lookupName returns host with a trailing dot where that cannot change the
// answer: for a full name in this cluster. The dot saves the search list.
func (c resolvConf) lookupName(host string) string {
	if cluster := c.clusterDomain(); cluster != "" && strings.HasSuffix(strings.ToLower(host), ".svc."+cluster) {
		return host + "."
	}
	return host
}

// guesses returns the full names that host most likely stands for.
func (c resolvConf) guesses(host string) []string {
	cluster, dots := c.clusterDomain(), strings.Count(host, ".")
	switch {
	case strings.HasSuffix(host, "."):
		return []string{host}
	case cluster != "" && dots == 0:
		return []string{host + "." + c.search[0] + "."}
	case cluster != "" && strings.HasSuffix(strings.ToLower(host), ".svc"):
		return []string{host + "." + cluster + "."}
	case cluster != "" && dots == 1:
		return []string{host + ".svc." + cluster + ".", host + "."}
	case dots == 0 && len(c.search) > 0:
		names := make([]string, len(c.search))
		for i, domain := range c.search {
			names[i] = host + "." + domain + "."
		}
		return names
	}
	return []string{host + "."}
}
