#!/bin/sh
# Makes the keys and certificates for compose.yaml and for k8s/, beside this script:
#
#   .env                  the admin key, the service key, and Redis's and Qdrant's
#   secrets/ca.key        the private authority's key, which no service gets
#   secrets/tls/          ca.crt, and the services' tls.crt and tls.key
#
# Arguments are further DNS names or IP addresses by which clients reach the gateway.
# Running it again renews tls.crt, and keeps the keys and the authority.
set -eu
umask 077
cd "$(dirname "$0")"

names="IP:127.0.0.1"
for name in localhost gateway ingest extraction classification search descriptors redis qdrant \
    outcrop outcrop.outcrop outcrop.outcrop.svc outcrop.outcrop.svc.cluster.local "$@"; do
    case $name in
        "" | -* | *[!A-Za-z0-9.:*-]* | *.*:*) echo "'$name' is no DNS name or IP address." >&2 && exit 2 ;;
        *:*) names="$names,IP:$name" ;;
        *[!0-9.]*) names="$names,DNS:$name" ;;
        *) names="$names,IP:$name" ;;
    esac
done

mkdir -p secrets/tls
if [ ! -e .env ]; then
    for variable in OUTCROP_ADMIN_KEY OUTCROP_SERVICE_KEY OUTCROP_REDIS_PASSWORD OUTCROP_QDRANT_KEY; do
        key=$(openssl rand -hex 24)
        echo "$variable=$key"
    done > secrets/draft
    mv secrets/draft .env
fi

cd secrets
cat > openssl.cnf <<END
[req]
distinguished_name = req
[authority]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[service]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = serverAuth
subjectKeyIdentifier = hash
authorityKeyIdentifier = keyid
subjectAltName = $names
END
if [ ! -e tls/ca.crt ]; then
    openssl ecparam -name prime256v1 -genkey -noout -out ca.key
    openssl req -config openssl.cnf -new -x509 -extensions authority -days 3650 -subj "/CN=Outcrop authority" \
        -key ca.key -out tls/ca.crt
fi
if [ ! -e tls/tls.key ]; then
    openssl ecparam -name prime256v1 -genkey -noout | openssl pkey -out tls/tls.key
fi
openssl req -config openssl.cnf -new -subj /CN=outcrop -key tls/tls.key |
    openssl x509 -req -extfile openssl.cnf -extensions service -days 825 -set_serial "0x$(openssl rand -hex 16)" \
        -CA tls/ca.crt -CAkey ca.key -out draft
mv draft tls/tls.crt
rm openssl.cnf
# Compose mounts these files as they are, for containers' users to read. Their folder keeps this machine's users out.
chmod 644 tls/*
echo "The keys are in $(dirname "$0")/.env, and the certificates in $(dirname "$0")/secrets/tls."
