"""All that belongs to a process under twistd: flags, ports, printing and signals."""
