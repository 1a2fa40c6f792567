# Keeps two empty servers Ready beside those that host matches. See docs/agones.md.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: pawl
spec:
  fleetName: pawl
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 20
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
