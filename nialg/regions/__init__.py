"""What a ReLU network can do on a whole box of inputs. The LP solver proposes; we confirm."""
