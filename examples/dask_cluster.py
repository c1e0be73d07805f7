"""Check a network's classes side by side on a Dask cluster. Needs `pip install distributed`.

With no argument it starts a local cluster; otherwise give the address of your scheduler.
"""

import sys

import numpy as np
from distributed import Client

import nialg
from nialg import verify

if __name__ == "__main__":
    generator = np.random.default_rng(0)
    shapes = [(24, 8), (4, 24)]
    network = nialg.Network((generator.normal(size=s), np.zeros(s[0])) for s in shapes)
    seen = nialg.capture(network, generator.normal(size=(6000, 8)))

    with Client(sys.argv[1]) if sys.argv[1:] else Client(dashboard_address=None) as client:
        print(verify.network(seen[:5000], seen[5000:], executor=client.get_executor()))
