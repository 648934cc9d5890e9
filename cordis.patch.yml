- insert:
    - id: dsh-smc
      name: dsh-smc
