"""The advice on the cut-off."""

from dagster_bancada.text import Message

_CHOSEN_EN = "It was chosen on these same cases, so confirm it on later ones."
_CHOSEN_PT = "Ele foi escolhido nestes mesmos casos; confirme-o em casos posteriores."

MESSAGES = {
    "advice": Message(
        "Cut-off (not part of the verdict).", "Ponto de corte (não faz parte do veredito)."
    ),
    "advice.not_cleared": Message(
        "Do not choose a cut-off or plan a saving from this report, because it does not clear the score.",
        "Não escolha ponto de corte nem planeje economia com base neste laudo, pois ele não aprova o score.",
    ),
    "advice.declined": Message(
        "Do not choose a cut-off or plan a saving from this report, because the riskiest cases have no outcome.",
        "Não escolha ponto de corte nem planeje economia com base neste laudo, pois os casos de maior risco não têm desfecho.",
    ),
    "advice.shifted": Message(
        "Review it on the latest cases. The cut-offs and savings in this report pool the whole window, so do not take a new one from them.",
        "Reveja-o nos casos mais recentes. Os cortes e as economias deste laudo somam a janela inteira; não tire deles um novo corte.",
    ),
    "advice.keep": Message(
        "Keep the cut-off in use, {cutoff}: no other that the team can handle saves much more. It sends about {flagged:int} cases a month to review, and saves {saving} a month ({span}).",
        "Mantenha o corte em uso, {cutoff}: nenhum outro que caiba na equipe economiza muito mais. Ele envia cerca de {flagged:int} casos por mês à revisão e economiza {saving} por mês ({span}).",
    ),
    "advice.try": Message(
        "Try reviewing scores {cutoff}, and confirm the saving on later cases, since the cut-off was chosen on these. That is about {flagged:int} cases a month, fits the team, and would save {saving} a month ({span}).",
        "Experimente revisar os scores {cutoff} e confirme a economia em casos posteriores, pois o corte foi escolhido nestes. São cerca de {flagged:int} casos por mês, que cabem na equipe, com economia de {saving} por mês ({span}).",
    ),
    "advice.in_use_overflows": Message(
        "The cut-off in use, {cutoff}, flags {flagged:int} cases a month, and the team can review {capacity:int}.",
        "O corte em uso, {cutoff}, sinaliza {flagged:int} casos por mês, e a equipe consegue revisar {capacity:int}.",
    ),
    "advice.in_use_saves": Message(
        "The cut-off in use, {cutoff}, saves {saving}.",
        "O corte em uso, {cutoff}, economiza {saving}.",
    ),
    "advice.in_use_loses": Message(
        "The cut-off in use, {cutoff}, costs {saving} a month more than reviewing nothing.",
        "O corte em uso, {cutoff}, custa {saving} por mês a mais do que não revisar nada.",
    ),
    "advice.nothing_pays": Message(
        "Within the team's capacity, no cut-off costs less than reviewing nothing.",
        "Dentro da capacidade da equipe, nenhum ponto de corte custa menos do que não revisar nada.",
    ),
    "advice.by_metric": Message(
        "The best cut-off for your goal is {cutoff} ({goal}: {value:f3}). " + _CHOSEN_EN,
        "O melhor corte para o seu objetivo é {cutoff} ({goal}: {value:f3}). " + _CHOSEN_PT,
    ),
    "advice.by_loss": Message(
        "Under your cost matrix, the cut-off {cutoff} loses least. " + _CHOSEN_EN,
        "Pela sua matriz de custos, o corte {cutoff} dá a menor perda. " + _CHOSEN_PT,
    ),
    "advice.flag_nothing": Message(
        "Under your cost matrix, no cut-off loses less than flagging nothing.",
        "Pela sua matriz de custos, nenhum corte perde menos do que não sinalizar nada.",
    ),
    "advice.needs_figures": Message(
        "None is recommended. That needs each case's amount, the cost and efficacy of a review, the monthly volume and the team's capacity; the full report says which are missing.",
        "Nenhum é recomendado. Para isso são necessários o valor de cada caso, o custo e a eficácia da revisão, o volume mensal e a capacidade da equipe; o laudo completo diz o que falta.",
    ),
    "advice_stands": Message(
        "The other cut-offs below are for comparison, and are not advice.",
        "Os demais cortes abaixo servem de comparação e não são recomendações.",
    ),
    "goal_at_least": Message(
        "{metric}, with a {bounded} of at least {bound:pct}",
        "{metric}, com {bounded} de pelo menos {bound:pct}",
    ),
    "goal_at_most": Message(
        "{metric}, with a {bounded} of at most {bound:pct}",
        "{metric}, com {bounded} de no máximo {bound:pct}",
    ),
}
