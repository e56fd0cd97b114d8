HOST_CONSTRAINTS = ["@platforms//cpu:" + host.cpu, "@platforms//os:" + host.os]
