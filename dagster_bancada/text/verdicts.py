"""Each verdict's name, meaning and next step, and the names of the checks and their statuses."""

from .message import Message

_VERDICTS = {
    "certified": (
        Message("Certified", "Aferido"),
        Message(
            "The score separates events from non-events, and failed none of the checks on this sample.",
            "O score separa eventos de não eventos e não falhou em nenhuma verificação nesta amostra.",
        ),
        Message(
            "Read the caveats, keep the score in use, and validate it again next month.",
            "Leia as ressalvas, mantenha o score em uso e repita a aferição no próximo mês.",
        ),
    ),
    "invalid_sample": (
        Message("Invalid sample", "Amostra inválida"),
        Message(
            "The sample has a fault that would make any conclusion unsafe. This says nothing about the score.",
            "A amostra tem um defeito que tornaria insegura qualquer conclusão. Isso nada diz sobre o score.",
        ),
        Message(
            "Mend the data at its source, then run the validation again.",
            "Corrija os dados na origem e repita a aferição.",
        ),
    ),
    "insufficient_sample": (
        Message("Insufficient sample", "Amostra insuficiente"),
        Message(
            "The sample is too small to tell whether the score works.",
            "A amostra é pequena demais para dizer se o score funciona.",
        ),
        Message(
            "Gather the missing data, by waiting or by using a longer period, then run the validation again.",
            "Reúna os dados que faltam, aguardando ou usando um período maior, e repita a aferição.",
        ),
    ),
    "leakage": (
        Message("Leakage", "Vazamento"),
        Message(
            "The score appears to have seen the outcome, so its performance here cannot be believed.",
            "O score parece ter visto o desfecho, e seu desempenho aqui não merece crédito.",
        ),
        Message(
            "Find how the outcome reaches the score, and validate scores as they stood at decision time.",
            "Descubra como o desfecho chega ao score e afira os scores como estavam na hora da decisão.",
        ),
    ),
    "method_defect": (
        Message("Method defect", "Defeito de método"),
        Message(
            "The bench missed a signal of known strength, so its figures for this sample cannot be trusted.",
            "A bancada errou um sinal de força conhecida, e suas medidas nesta amostra não são confiáveis.",
        ),
        Message(
            "Do not use this result. Chance does this to a sound bench about twice in a thousand samples; if it recurs, report it as a bug.",
            "Não use este resultado. O acaso faz isso com uma bancada correta cerca de duas vezes em mil amostras; se voltar a ocorrer, relate como erro.",
        ),
    ),
    "underpowered": (
        Message("Underpowered", "Bancada sem poder"),
        Message(
            "The sample cannot measure the score as precisely as the policy requires.",
            "A amostra não permite medir o score com a precisão que a política exige.",
        ),
        Message(
            "Gather the missing events, by waiting or by using a longer period, then run the validation again.",
            "Reúna os eventos que faltam, aguardando ou usando um período maior, e repita a aferição.",
        ),
    ),
    "no_signal": (
        Message("No signal", "Sem sinal acima do acaso"),
        Message(
            "The score does not rank events above non-events better than chance would.",
            "O score não ordena eventos acima de não eventos melhor do que o acaso.",
        ),
        Message(
            "Check the score's direction and its join to the outcomes. If both are right, stop basing decisions on it.",
            "Confira o sentido do score e sua junção com os desfechos. Se estiverem certos, deixe de basear decisões nele.",
        ),
    ),
    "no_incremental_gain": (
        Message("No incremental gain", "Sem ganho sobre o trivial"),
        Message(
            "The score has signal, but was not shown to add enough to the amount and the customer's frequency.",
            "O score tem sinal, mas não mostrou acrescentar o bastante ao valor e à frequência do cliente.",
        ),
        Message(
            "Weigh the score's cost against a simple rule on those signals, or improve its inputs.",
            "Compare o custo do score com uma regra simples sobre esses sinais, ou melhore suas variáveis.",
        ),
    ),
    "unstable": (
        Message("Unstable", "Desempenho instável"),
        Message(
            "The score works, but clearly better on some amounts than on others.",
            "O score funciona, mas bem melhor em algumas faixas de valor do que em outras.",
        ),
        Message(
            "Do not rely on one cut-off for all amounts: add controls to the weakest band, or retrain for it.",
            "Não confie em um único ponto de corte para todos os valores: reforce os controles na faixa mais fraca ou retreine para ela.",
        ),
    ),
    "temporal_degradation": (
        Message("Temporal degradation", "Degradação temporal"),
        Message(
            "The score separates recent cases clearly worse than earlier ones.",
            "O score separa os casos recentes claramente pior do que os anteriores.",
        ),
        Message(
            "Look for a change in the score's inputs or in the fraud itself, add other controls meanwhile, and plan a retraining.",
            "Procure mudanças nas variáveis do score ou na própria fraude, reforce outros controles enquanto isso e planeje um retreino.",
        ),
    ),
}

MESSAGES = {
    f"{part}.{verdict}": message
    for verdict, messages in _VERDICTS.items()
    for part, message in zip(("verdict", "meaning", "next_step"), messages, strict=True)
} | {
    "check.sample_size": Message("Sample size", "Tamanho da amostra"),
    "check.null_mean": Message("Leakage gate", "Teste de vazamento"),
    "check.control_correctness": Message("Control: correctness", "Controle positivo: correção"),
    "check.control_power": Message("Control: power", "Controle positivo: poder"),
    "check.permutation_p": Message("Signal above chance", "Sinal acima do acaso"),
    "check.incremental_gain": Message("Gain over trivial signals", "Ganho sobre o trivial"),
    "check.stability": Message("Stability across amounts", "Estabilidade entre faixas de valor"),
    "check.temporal": Message("Stability over time", "Estabilidade no tempo"),
    "status.passed": Message("passed", "passou"),
    "status.failed": Message("failed", "falhou"),
    "status.inconclusive": Message("inconclusive", "inconclusivo"),
    "status.not_applicable": Message("not applicable", "não se aplica"),
    "status.not_reached": Message("not interpreted", "não interpretado"),
    "status.held": Message("held", "resistiu"),
    "status.not_run": Message("not run", "não executado"),
}
