import torch

from prismlab.cassi.soap import Soap


def test_soap_outruns_adam_on_a_rotated_ill_conditioned_fit():
    generator = torch.Generator().manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(12, 12, generator=generator)).Q
    truth = torch.randn(6, 12, generator=generator)
    batches = torch.randn(400, 8, 12, generator=generator) * torch.logspace(0, -1.5, 12) @ rotation

    def error_after_fitting(make_optimiser):
        weight = torch.zeros(6, 12, requires_grad=True)
        optimiser = make_optimiser([weight])
        for step, inputs in enumerate(batches):
            optimiser.param_groups[0]["lr"] = 0.1 * (1 - step / 400)
            optimiser.zero_grad()
            (inputs @ (weight - truth).T).square().mean().backward()
            optimiser.step()
        return (weight - truth).norm() / truth.norm()

    soap_error = error_after_fitting(lambda weights: Soap(weights, weight_decay=0))
    assert soap_error < error_after_fitting(torch.optim.Adam) / 3
