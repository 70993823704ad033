// Package outcrop is the Go client of Outcrop, which extracts, classifies and searches the figures of a
// geoscience archive.
package outcrop

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
)

// Config says where to connect, and as whom. Each field has a default.
type Config struct {
	// Address is HOST:PORT. Default: OUTCROP_SERVER, or else 127.0.0.1:7420.
	Address string
	// Key is an API key. Default: OUTCROP_KEY.
	Key string
	// CA is a PEM file of the authorities that sign the server's certificate.
	// Default: OUTCROP_TLS_CA, or else the public ones.
	CA string
	// Collection goes into each request that names none. Default: the one named "default".
	Collection string
	// Attempts is how often a call is tried, where that is safe. Default: 8, which takes about 8 seconds.
	Attempts int
}

// A Client works on one collection of an archive. Goroutines may share it.
//
// It is a [grpc.ClientConnInterface], so every generated stub can call through it:
// outcropv1.NewJobServiceClient(client).
type Client struct {
	conn       *grpc.ClientConn
	key        string
	groups     string // the header's value, or empty to state none
	collection string
	attempts   int
}

// Connect returns at once: the connection is made in the background, and again whenever it breaks.
func Connect(config Config) (*Client, error) {
	key := strings.TrimSpace(cmp.Or(config.Key, os.Getenv("OUTCROP_KEY")))
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errorf(codes.InvalidArgument, "The key holds a character that no key has.")
	}
	address := cmp.Or(config.Address, os.Getenv("OUTCROP_SERVER"), "127.0.0.1:7420")
	conn, err := dial(address, cmp.Or(config.CA, os.Getenv("OUTCROP_TLS_CA")))
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, key: key, collection: config.Collection, attempts: cmp.Or(config.Attempts, 8)}, nil
}

// AsReader returns the same connection, seeing only what a person in these groups may.
// With no groups, that is a person in no group.
func (c *Client) AsReader(groups ...string) *Client {
	encoded := make([]string, len(groups))
	for i, group := range groups {
		encoded[i] = url.PathEscape(group)
	}
	view := *c
	view.groups = cmp.Or(strings.Join(encoded, ","), ",")
	return &view
}

// Close closes the connection, for the views that AsReader made too.
func (c *Client) Close() error {
	return c.conn.Close()
}
