select experiment, claim, statement, verdict from claims
