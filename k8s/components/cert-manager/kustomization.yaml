# Has cert-manager make and renew the Secret outcrop-tls, under a private authority.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [certificates.yaml]
