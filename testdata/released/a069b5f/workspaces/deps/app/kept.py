import injected
