"""What stands beside the operating point, and the names of its metrics."""

from .message import Message

_RANGE_EN = "The scores run from {low:number} to {high:number}; check the cut-off's scale."
_RANGE_PT = "Os scores vão de {low:number} a {high:number}; confira a escala do ponto de corte."

MESSAGES = {
    "operating_needs_both_outcomes": Message(
        "No operating point was measured: it needs both events and non-events. Cases: {cases:int}; events: {events:int}.",
        "O ponto de operação não foi medido: ele exige eventos e não eventos. Casos: {cases:int}; eventos: {events:int}.",
    ),
    "operating_needs_a_ranking": Message(
        "No operating point was measured: every case has the same score, so there is no cut-off to choose.",
        "O ponto de operação não foi medido: todos os casos têm o mesmo score, e não há ponto de corte a escolher.",
    ),
    "no_lost_amount": Message(
        "No event has a positive amount, so lost amount and cost were not measured. If the export writes debits as negative, reverse their sign.",
        "Nenhum evento tem valor positivo; o valor perdido e o custo não foram medidos. Se a exportação traz os débitos como negativos, inverta o sinal.",
    ),
    "events_without_amount": Message(
        "Events with a blank amount: {events:int}. They take a review and add no loss, so losses and savings are understated.",
        "Eventos com valor em branco: {events:int}. Eles ocupam uma revisão e não somam perda; perdas e economias ficam subestimadas.",
    ),
    "events_with_negative_amount": Message(
        "Events with a negative amount, counted as no loss: {events:int}.",
        "Eventos com valor negativo, contados como sem perda: {events:int}.",
    ),
    "thin_slices": Message(
        "Top slices with fewer than {minimum:int} events, for which only the interval means anything: {shares:pct}.",
        "Fatias do topo com menos de {minimum:int} eventos, nas quais só o intervalo é informativo: {shares:pct}.",
    ),
    "cutoff_flags_nothing": Message(
        "The cut-off of {cutoff:number} flags no case. " + _RANGE_EN,
        "O ponto de corte de {cutoff:number} não sinaliza nenhum caso. " + _RANGE_PT,
    ),
    "cutoff_flags_everything": Message(
        "The cut-off of {cutoff:number} flags every case. " + _RANGE_EN,
        "O ponto de corte de {cutoff:number} sinaliza todos os casos. " + _RANGE_PT,
    ),
    "constraint_unmet": Message(
        "No threshold meets the constraint {constraint}.",
        "Nenhum ponto de corte atende à restrição {constraint}.",
    ),
    "cost_needs_assumptions": Message(
        "No cost or saving is estimated without the operator's own figures. Supply {flags} (in YAML, under operating: {settings}).",
        "Sem as premissas do operador, não se estima custo nem economia. Informe {flags} (no YAML, em operating: {settings}).",
    ),
    "cost_needs_amount": Message(
        "Cost and lost amount need each case's amount. Map its column with --amount (in YAML, amount among the columns).",
        "Custo e valor perdido dependem do valor de cada caso. Mapeie a coluna com --amount (no YAML, amount nas colunas).",
    ),
    "loss_needs_matrix": Message(
        "The weighted loss needs a cost matrix. Supply --false-negative-cost (a sum, or the word amount) and --false-positive-cost.",
        "A perda ponderada exige uma matriz de custos. Informe --false-negative-cost (uma quantia, ou a palavra amount) e --false-positive-cost.",
    ),
    "loss_needs_amount": Message(
        "The weighted loss was not measured: a miss is set to cost its amount, and no event has one. Map --amount, or give --false-negative-cost a fixed sum.",
        "A perda ponderada não foi medida: um evento perdido deve custar o próprio valor, e nenhum evento tem valor. Mapeie --amount, ou dê uma quantia fixa a --false-negative-cost.",
    ),
    "right_decisions_are_free": Message(
        "Costs of right decisions that were not given, and add nothing to the loss: {settings}.",
        "Custos de decisões corretas que não foram informados e nada somam à perda: {settings}.",
    ),
    "card_precision_needs": Message(
        "Card precision needs the cards checked in a day, and each case's group and date. Supply {flags}.",
        "A precisão por cartão exige o número de cartões verificados por dia, além do grupo e da data de cada caso. Informe {flags}.",
    ),
    "card_precision_is_approximate": Message(
        "Card precision is approximate in a weighted sample, which lacks some of each card's cases.",
        "A precisão por cartão é aproximada em uma amostra com pesos, na qual faltam alguns casos de cada cartão.",
    ),
    "short_days": Message(
        "Days with fewer than {cards:int} cards to check: {days:int}. Their empty places count as misses in card precision.",
        "Dias com menos de {cards:int} cartões a verificar: {days:int}. As vagas não usadas contam como erros na precisão por cartão.",
    ),
    "saving_is_optimistic": Message(
        "The best cut-offs were chosen on the same cases that measure their saving, so the saving is optimistic, and its interval does not allow for that. Fix a cut-off and measure it on later cases to confirm it.",
        "Os melhores pontos de corte foram escolhidos nos mesmos casos que medem sua economia; por isso ela é otimista, e o intervalo não desconta esse efeito. Para confirmá-la, fixe um ponto de corte e meça-o em casos posteriores.",
    ),
    "review_never_pays": Message(
        "Under these assumptions no cut-off costs less than reviewing nothing.",
        "Com estas premissas, nenhum ponto de corte custa menos do que não revisar nada.",
    ),
    "best_is_over_capacity": Message(
        "The best cut-off flags {flagged:int} cases a month, over the capacity of {capacity:int}.",
        "O melhor ponto de corte sinaliza {flagged:int} casos por mês, acima da capacidade de {capacity:int}.",
    ),
    "nothing_pays_in_capacity": Message(
        "No cut-off within the capacity of {capacity:int} cases a month costs less than reviewing nothing. The best one flags {flagged:int}.",
        "Dentro da capacidade de {capacity:int} casos por mês, nenhum ponto de corte custa menos do que não revisar nada. O melhor sinaliza {flagged:int}.",
    ),
    "saving_reaches_zero": Message(
        "The interval of the saving within capacity reaches zero: this sample does not show that reviewing pays.",
        "O intervalo da economia dentro da capacidade alcança zero: esta amostra não demonstra que a revisão compensa.",
    ),
    "cutoff_is_over_capacity": Message(
        "The cut-off in use flags {flagged:int} cases a month, over the capacity of {capacity:int}. Its saving assumes that all are reviewed.",
        "O ponto de corte em uso sinaliza {flagged:int} casos por mês, acima da capacidade de {capacity:int}. Sua economia supõe que todos sejam revisados.",
    ),
    "volume_differs_from_sample": Message(
        "The stated volume is {volume:int} cases a month, and the sample runs at {pace:int}. The projection holds only if the sample has the event rate and amounts of the whole traffic. If it keeps only some of the good cases, the saving is overstated: give each row its weight.",
        "O volume declarado é de {volume:int} casos por mês, e a amostra tem {pace:int}. A projeção só vale se a amostra tiver a taxa de eventos e os valores de todo o tráfego. Se ela guarda só parte dos casos legítimos, a economia está superestimada: informe o peso de cada linha.",
    ),
    "metric.misclassification_error": Message("Misclassification error", "Erro de classificação"),
    "metric.tpr": Message("True positive rate", "Taxa de verdadeiros positivos"),
    "metric.tnr": Message("True negative rate", "Taxa de verdadeiros negativos"),
    "metric.fpr": Message("False positive rate", "Taxa de falsos positivos"),
    "metric.fnr": Message("False negative rate", "Taxa de falsos negativos"),
    "metric.balanced_error_rate": Message("Balanced error rate", "Taxa de erro balanceada"),
    "metric.g_mean": Message("G-mean", "Média geométrica (G-mean)"),
    "metric.precision": Message("Precision", "Precisão"),
    "metric.npv": Message("Negative predictive value", "Valor preditivo negativo"),
    "metric.fdr": Message("False discovery rate", "Taxa de falsas descobertas"),
    "metric.false_omission_rate": Message("False omission rate", "Taxa de falsas omissões"),
    "metric.f1": Message("F1", "F1"),
    "operating_needs_entry_checks": Message(
        "No cut-off or saving is given: the sample did not pass checks 1 and 2, so it cannot support a recommendation.",
        "Nenhum ponto de corte ou economia é indicado: a amostra não passou nas verificações 1 e 2 e não sustenta uma recomendação.",
    ),
    "arithmetic_only": Message(
        "These figures describe only the rows given. The sample does not pass checks 1 and 2, so do not choose a cut-off from them.",
        "Estes números descrevem apenas as linhas fornecidas. A amostra não passa nas verificações 1 e 2; não escolha um ponto de corte com base neles.",
    ),
}
