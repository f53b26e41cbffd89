"""The charts' titles, axes, legends and text alternatives."""

from dagster_bancada.text import Message

MESSAGES = {
    "chart.by_month": Message(
        "AUROC by month, with 95% intervals", "AUROC por mês, com intervalos de 95%"
    ),
    "chart.null": Message(
        "The score beside shuffled labels", "O score ao lado de rótulos embaralhados"
    ),
    "chart.bands": Message("AUROC by amount band", "AUROC por faixa de valor"),
    "chart.periods": Message("AUROC in the two periods", "AUROC nos dois períodos"),
    "chart.reference": Message("This month against the reference", "Este mês contra a referência"),
    "chart.roc": Message("ROC curve", "Curva ROC"),
    "chart.precision": Message("Precision and recall", "Precisão e revocação"),
    "chart.capture": Message(
        "Capture among the riskiest cases", "Captura entre os casos de maior risco"
    ),
    "chart.cost": Message("Monthly cost at each cut-off", "Custo mensal em cada ponto de corte"),
    "axis.shuffles": Message("Shuffles", "Permutações"),
    "axis.amount": Message("Amount", "Valor"),
    "axis.period": Message("Period", "Período"),
    "axis.recall": Message("Recall (events flagged)", "Revocação (eventos sinalizados)"),
    "axis.top_share": Message("Riskiest share of cases", "Fatia de casos de maior risco"),
    "axis.captured": Message("Captured", "Capturado"),
    "axis.cutoff": Message(
        "Cut-off (cases flagged a month, log scale)",
        "Corte (casos sinalizados por mês, escala logarítmica)",
    ),
    "legend.month": Message("Month alone", "Mês isolado"),
    "legend.provisional": Message("Provisional", "Provisório"),
    "legend.window": Message("Window", "Janela"),
    "legend.reference": Message("Reference", "Referência"),
    "legend.degradation": Message("Degradation", "Degradação"),
    "legend.blind": Message("Unmeasured", "Não medido"),
    "legend.early_warning": Message("Early warning", "Aviso antecipado"),
    "legend.recovered": Message("Recovery", "Recuperação"),
    "legend.shuffled": Message("Shuffled labels", "Rótulos embaralhados"),
    "legend.observed": Message("Observed: {auroc:f3}", "Observada: {auroc:f3}"),
    "legend.score": Message("Score", "Score"),
    "legend.chance": Message("Chance", "Acaso"),
    "legend.prevalence": Message("Prevalence: {prevalence}", "Prevalência: {prevalence}"),
    "legend.capacity": Message("Capacity: {capacity:int}", "Capacidade: {capacity:int}"),
    "unmeasured": Message("unmeasured", "não medida"),
    "alt.by_month": Message(
        "From {first:month} to {last:month}, the AUROC of a month alone lies between {lowest:f3} and {highest:f3}. Months with a degradation alert: {degraded:int}.",
        "De {first:month} a {last:month}, a AUROC de cada mês isolado fica entre {lowest:f3} e {highest:f3}. Meses com alerta de degradação: {degraded:int}.",
    ),
    "alt.null": Message(
        "Shuffled labels give AUROCs from {low:f3} to {high:f3}. The score's is {auroc:f3}.",
        "Rótulos embaralhados dão AUROCs de {low:f3} a {high:f3}. A do score é {auroc:f3}.",
    ),
    "alt.compared": Message(
        "AUROC, with its 95% interval. {figures}.", "AUROC, com intervalo de 95%. {figures}."
    ),
    "alt.roc": Message(
        "At a false positive rate of {fpr:pct}, the score flags about {tpr:pct} of the events.",
        "Com {fpr:pct} de falsos positivos, o score sinaliza cerca de {tpr:pct} dos eventos.",
    ),
    "alt.precision": Message(
        "Precision averages {average:f3} over all recalls, against a prevalence of {prevalence}.",
        "A precisão média é {average:f3}, contra uma prevalência de {prevalence}.",
    ),
    "alt.capture": Message(
        "The share of events in each top slice, as a 95% interval. {figures}.",
        "A parcela dos eventos em cada fatia do topo, como intervalo de 95%. {figures}.",
    ),
    "alt.cost": Message(
        "A month costs {idle} with no review, {best} at the best cut-off, and {within} at the best within the capacity of {capacity:int} reviews.",
        "Um mês custa {idle} sem revisão, {best} no melhor ponto de corte e {within} no melhor dentro da capacidade de {capacity:int} revisões.",
    ),
    "chart.missing": Message(
        "Data in hand and data missing", "Dados disponíveis e dados que faltam"
    ),
    "legend.in_hand": Message("In hand", "Disponíveis"),
    "legend.missing": Message("Missing", "Faltam"),
    "have_of_needed": Message(
        "{what}: {have:int} of about {needed:int} needed",
        "{what}: {have:int} de cerca de {needed:int} necessários",
    ),
}
