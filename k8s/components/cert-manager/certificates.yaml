apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
  namespace: outcrop
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: authority
  namespace: outcrop
spec:
  isCA: true
  commonName: Outcrop authority
  duration: 87600h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}  # so that a renewal breaks no client's trust
  secretName: outcrop-authority
  issuerRef: {kind: Issuer, name: self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: authority
  namespace: outcrop
spec:
  ca: {secretName: outcrop-authority}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: outcrop
  namespace: outcrop
spec:
  commonName: outcrop
  dnsNames: [
    localhost, gateway, ingest, extraction, classification, search, descriptors, redis, qdrant,
    outcrop, outcrop.outcrop, outcrop.outcrop.svc, outcrop.outcrop.svc.cluster.local,
  ]
  ipAddresses: [127.0.0.1]
  usages: [digital signature, server auth]
  duration: 19800h
  renewBefore: 8760h  # Redis reads it only at a start, and this leaves a year for one
  privateKey: {algorithm: ECDSA, size: 256, encoding: PKCS8, rotationPolicy: Always}
  secretName: outcrop-tls
  issuerRef: {kind: Issuer, name: authority}
