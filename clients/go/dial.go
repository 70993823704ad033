package outcrop

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
)

var (
	addressPattern = regexp.MustCompile(`^(?:(https?)://)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?/?$`)
	defaultPorts   = map[string]string{"http": "80", "https": "443"}
	// A server that restarts is found again within a second, not after gRPC's back-off of up to two minutes.
	reconnect = grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
		MinConnectTimeout: 20 * time.Second,
	}
)

// dial uses TLS unless the host is loopback and there is no ca. A scheme in front of the address decides otherwise.
func dial(address, ca string) (*grpc.ClientConn, error) {
	var scheme, host, port string
	if parts := addressPattern.FindStringSubmatch(strings.ToLower(address)); parts != nil {
		scheme, host, port = parts[1], parts[2], cmp.Or(parts[3], defaultPorts[parts[1]])
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, errorf(codes.InvalidArgument, "%q is no address. Write HOST:PORT, such as 127.0.0.1:7420.", address)
	}
	loopback := host == "localhost" || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
	// Dial and WithInsecure, unlike their successors, are in every gRPC 1.x, Debian's included.
	security := grpc.WithInsecure()
	if scheme == "https" || scheme == "" && (ca != "" || !loopback) {
		config, err := tlsConfig(ca)
		if err != nil {
			return nil, err
		}
		security = grpc.WithTransportCredentials(credentials.NewTLS(config))
	}
	return grpc.Dial("dns:///"+host+":"+port,
		security,
		grpc.WithConnectParams(reconnect),
		// A machine that has vanished closes no connection.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(256<<20)),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithDisableServiceConfig(),
	)
}

func tlsConfig(ca string) (*tls.Config, error) {
	if ca == "" {
		return &tls.Config{}, nil
	}
	pem, err := os.ReadFile(ca)
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(pem) {
		return nil, errorf(codes.InvalidArgument, "%s holds no PEM certificate.", ca)
	}
	return &tls.Config{RootCAs: authorities}, nil
}
