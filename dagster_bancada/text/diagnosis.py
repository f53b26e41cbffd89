"""Where a score fell, why, what that does at the cut-off, and its calibration."""

from .message import Message

_RATIO_EN = "There were {observed:int} events where the score predicted {expected:int}, or {ratio:f2} times as many (interval {low:f2} to {high:f2})"
_RATIO_PT = "Houve {observed:int} eventos onde o score previa {expected:int}, ou {ratio:f2} vezes o previsto (intervalo de {low:f2} a {high:f2})"
_SLOPE_EN = "The calibration slope is {slope:f2} (interval {low:f2} to {high:f2})"
_SLOPE_PT = "A inclinação da calibração é {slope:f2} (intervalo de {low:f2} a {high:f2})"

_SEGMENTS = {
    "segment.value": Message("{column} is “{value}”", "{column} é “{value}”"),
    "segment.band": Message(
        "{column} is from {over:number} to {up_to:number}",
        "{column} vai de {over:number} a {up_to:number}",
    ),
    "segment.over": Message("{column} is over {over:number}", "{column} passa de {over:number}"),
    "segment.up_to": Message("{column} is up to {up_to:number}", "{column} vai até {up_to:number}"),
    "segment.any_number": Message("{column} has another value", "{column} tem outro valor"),
    "segment.blank": Message("{column} is blank", "{column} está em branco"),
    "segment.rare": Message("{column} has a rare value", "{column} tem um valor raro"),
    "segment.never_seen": Message(
        "{column} has a value never seen before", "{column} tem um valor nunca visto"
    ),
    "segment.returning": Message(
        "{column} was seen the month before", "{column} apareceu no mês anterior"
    ),
    "segment.new": Message(
        "{column} was not seen the month before", "{column} não apareceu no mês anterior"
    ),
    "segment.no_history": Message(
        "{column} has no known history", "{column} não tem histórico conhecido"
    ),
}

_WHERE = {
    "fall_is_concentrated": Message(
        "The fall is concentrated where {segment}.", "A queda se concentra onde {segment}."
    ),
    "total_hides_a_segment": Message(
        "The overall AUROC holds, but it hides a segment in which the score has lost most of its power.",
        "A AUROC geral se mantém, mas esconde um segmento em que o score perdeu a maior parte da sua força.",
    ),
    "segment_fell": Message(
        "Where {segment} ({share:pct} of events), the AUROC went from {earlier:f3} to {later:f3}, which takes {part:f3} off the total.",
        "Onde {segment} ({share:pct} dos eventos), a AUROC foi de {earlier:f3} para {later:f3}, o que tira {part:f3} do total.",
    ),
    "segment_non_events_rose": Message(
        "Where {segment}, non-events ({share:pct} of them all) now score higher: their AUROC went from {earlier:f3} to {later:f3}, which takes {part:f3} off the total.",
        "Onde {segment}, os não eventos ({share:pct} de todos) agora têm score de mais risco: a AUROC deles foi de {earlier:f3} para {later:f3}, o que tira {part:f3} do total.",
    ),
    "segment_is_new": Message(
        "Where {segment}, there is no earlier record to compare with. The AUROC there is {later:f3}, which takes {part:f3} off the total.",
        "Onde {segment}, não há histórico para comparar. A AUROC ali é {later:f3}, o que tira {part:f3} do total.",
    ),
    "more_segments_named": Message(
        "Other segments that fell beyond chance, in the full report: {count:int}.",
        "Outros segmentos que caíram além do acaso, no relatório completo: {count:int}.",
    ),
    "where.spread": Message(
        "The fall is spread across segments: no single one accounts for it (looked at: {columns}).",
        "A queda está espalhada pelos segmentos: nenhum a explica sozinho (examinados: {columns}).",
    ),
    "where.too_few_events": Message(
        "There are too few events to tell where the score changed.",
        "Há poucos eventos para dizer onde o score mudou.",
    ),
    "where.no_segments": Message(
        "To learn where it fell, name columns such as the channel with --segment, or under segments among the columns.",
        "Para saber onde caiu, indique colunas como o canal com --segment, ou em segments nas colunas.",
    ),
    "segments_follow_score": Message(
        "These columns follow the score itself, so they show which scores the events have, and can neither locate a fall nor show a change of mix: {columns}.",
        "Estas colunas acompanham o próprio score: mostram que scores os eventos têm, mas não localizam uma queda nem indicam mudança de composição: {columns}.",
    ),
    "segments_follow_time": Message(
        "The segments of these columns came one after another in time, so a change of their mix cannot be told from a decay: {columns}.",
        "Os segmentos destas colunas se sucederam no tempo, e por isso uma mudança na composição deles não se distingue de uma piora: {columns}.",
    ),
    "of_the_window": Message(
        "This month alone is not clearly under the reference, so what follows compares the window's later cases with its earlier ones.",
        "Sozinho, este mês não fica claramente abaixo da referência; o que segue compara os casos posteriores da janela com os anteriores.",
    ),
    "healthy_months_stand_in": Message(
        "The score fell before a reference was frozen, so its healthy months from the start of {first:month} to the end of {last:month} stand in for one.",
        "O score caiu antes de uma referência ser congelada; no lugar dela ficam os meses saudáveis do início de {first:month} ao fim de {last:month}.",
    ),
    "segments_unused": Message(
        "These columns were not looked at, since one period has no values for them or no two of their values hold enough events: {columns}.",
        "Estas colunas não foram examinadas, pois um dos períodos não tem valores nelas ou não há dois valores com eventos suficientes: {columns}.",
    ),
}

_WHY = {
    "cause.within": Message(
        "The score does worse on the same kinds of cases; no change of mix was found that explains the fall.",
        "O score vai pior nos mesmos tipos de caso; não se achou mudança de composição que explique a queda.",
    ),
    "cause.mix": Message(
        "The mix of cases changed, and the score shows no decay within segments: the new mix by {column} alone takes {mix:f3} off the AUROC, which fell by {drop:f3}.",
        "A composição dos casos mudou, e o score não mostra piora dentro dos segmentos: só a nova composição por {column} tira {mix:f3} da AUROC, que caiu {drop:f3}.",
    ),
    "cause.both": Message(
        "Of the fall of {drop:f3}, {mix:f3} comes from a change of mix by {column}, and {within:f3} from the score doing worse on the same kinds of cases.",
        "Da queda de {drop:f3}, {mix:f3} vem de uma mudança de composição por {column}, e {within:f3} de o score ir pior nos mesmos tipos de caso.",
    ),
    "cause.unclear": Message(
        "The events do not yet tell a change of mix from a decay of the score.",
        "Os eventos ainda não distinguem uma mudança de composição de uma piora do score.",
    ),
    "events_moved": Message(
        "Events moved to where {segment}, which was always harder: from {earlier:pct} of them to {later:pct}.",
        "Os eventos migraram para onde {segment}, que sempre foi mais difícil: de {earlier:pct} deles para {later:pct}.",
    ),
    "non_events_moved": Message(
        "Traffic moved to where {segment}, which was always harder: from {earlier:pct} of non-events to {later:pct}.",
        "O tráfego migrou para onde {segment}, que sempre foi mais difícil: de {earlier:pct} dos não eventos para {later:pct}.",
    ),
    "expected_auroc": Message(
        "The scores alone predict an AUROC of {expected:f3}, against {earlier:f3} before. That assumes fraud has not changed, so it cannot show that the score still works.",
        "Só pelos scores, a AUROC prevista é {expected:f3}, contra {earlier:f3} antes. Isso supõe que a fraude não mudou, e portanto não mostra que o score ainda funciona.",
    ),
    "expected_auroc_fell_too": Message(
        "The scores alone predicted an AUROC of {expected:f3}, against {earlier:f3} before, so much of the fall shows in the traffic, without any label.",
        "Só pelos scores, a AUROC prevista era {expected:f3}, contra {earlier:f3} antes: boa parte da queda aparece no tráfego, sem rótulo algum.",
    ),
    "expected_auroc_held": Message(
        "The scores alone predicted an AUROC of {expected:f3}, against {earlier:f3} before, so most of the fall comes from how events score, which only labels show.",
        "Só pelos scores, a AUROC prevista era {expected:f3}, contra {earlier:f3} antes: a maior parte da queda vem do score que os eventos recebem, o que só os rótulos mostram.",
    ),
}

_CUTOFF = {
    "flag_rate_rose": Message(
        "The cut-off of {cutoff:number} flags {later:pct} of cases, up from {earlier:pct}.",
        "O corte de {cutoff:number} sinaliza {later:pct} dos casos, acima dos {earlier:pct} de antes.",
    ),
    "flag_rate_fell": Message(
        "The cut-off of {cutoff:number} flags {later:pct} of cases, down from {earlier:pct}.",
        "O corte de {cutoff:number} sinaliza {later:pct} dos casos, abaixo dos {earlier:pct} de antes.",
    ),
    "flag_rate_steady": Message(
        "The cut-off of {cutoff:number} flags {later:pct} of cases, against {earlier:pct} before.",
        "O corte de {cutoff:number} sinaliza {later:pct} dos casos, contra {earlier:pct} antes.",
    ),
    "flags_nothing_now": Message(
        "The cut-off of {cutoff:number} flags no case at all. It used to flag {earlier:pct}.",
        "O corte de {cutoff:number} não sinaliza caso algum. Antes sinalizava {earlier:pct}.",
    ),
    "recall_fell": Message(
        "The cut-off of {cutoff:number} catches {later:pct} of events, down from {earlier:pct}.",
        "O corte de {cutoff:number} pega {later:pct} dos eventos, abaixo dos {earlier:pct} de antes.",
    ),
    "recall_at_cutoff": Message(
        "The cut-off of {cutoff:number} catches {later:pct} of events, against {earlier:pct} before.",
        "O corte de {cutoff:number} pega {later:pct} dos eventos, contra {earlier:pct} antes.",
    ),
    "extra_loss": Message(
        "About {unit}{loss:int} more in losses passes unflagged each month (interval {low:int} to {high:int}).",
        "Cerca de {unit}{loss:int} a mais em perdas passam sem sinalização por mês (intervalo de {low:int} a {high:int}).",
    ),
    "extra_loss_in_doubt": Message(
        "About {unit}{loss:int} more in losses may pass unflagged each month; it could be none, or up to {high:int}.",
        "Cerca de {unit}{loss:int} a mais em perdas podem passar sem sinalização por mês; pode ser nada, ou até {high:int}.",
    ),
}

_CALIBRATION = {
    "calibration_near": Message(f"{_RATIO_EN}.", f"{_RATIO_PT}."),
    "calibration_over": Message(
        f"{_RATIO_EN}: its probabilities are too low.",
        f"{_RATIO_PT}: as probabilidades estão baixas demais.",
    ),
    "calibration_under": Message(
        f"{_RATIO_EN}: its probabilities are too high.",
        f"{_RATIO_PT}: as probabilidades estão altas demais.",
    ),
    "calibration_slope_over": Message(
        f"{_SLOPE_EN}: the risks differ more than the probabilities say.",
        f"{_SLOPE_PT}: os riscos diferem mais do que as probabilidades dizem.",
    ),
    "calibration_slope_under": Message(
        f"{_SLOPE_EN}: the risks differ less than the probabilities say.",
        f"{_SLOPE_PT}: os riscos diferem menos do que as probabilidades dizem.",
    ),
    "calibration_needs_events": Message(
        "Calibration was not measured: it needs at least {minimum:int} events and as many non-events.",
        "A calibração não foi medida: ela exige ao menos {minimum:int} eventos e outros tantos não eventos.",
    ),
    "calibration_impossible": Message(
        "Calibration was not measured: the score is declared a probability, but it runs from {low:number} to {high:number}. A probability lies between 0 and 1.",
        "A calibração não foi medida: o score foi declarado uma probabilidade, mas vai de {low:number} a {high:number}. Uma probabilidade fica entre 0 e 1.",
    ),
}

_MIX_HEADLINE = Message(
    "The AUROC fell with a change of mix", "A AUROC caiu com uma mudança de composição"
)
_STEPS = {
    "mix": Message(
        "Find out why the mix changed, and review the cut-off and the other controls in the segment that grew. The score was always weaker there.",
        "Descubra por que a composição mudou e reveja o ponto de corte e os outros controles no segmento que cresceu. O score sempre foi mais fraco ali.",
    ),
    "segment": Message(
        "Check the score's inputs in the segment named, and add other controls there meanwhile. If the inputs are sound, the fraud has changed: plan a retraining.",
        "Confira as variáveis do score no segmento indicado e reforce ali outros controles enquanto isso. Se as variáveis estiverem certas, a fraude mudou: planeje um retreino.",
    ),
    "version": Message(
        "Compare the new model version with the one before it on the same cases, and go back to that one if it does better. Add other controls meanwhile.",
        "Compare a nova versão do modelo com a anterior nos mesmos casos e volte à anterior se ela for melhor. Reforce outros controles enquanto isso.",
    ),
}
# The more specific forms of what is said of any fall. See `variant_of`.
_VARIANTS = {
    "concern.degradation.mix": _MIX_HEADLINE,
    "alert.degradation.mix": _MIX_HEADLINE,
    "meaning.degradation.mix": Message(
        "The score separates events worse overall, because more cases fall where it was always weaker.",
        "O score separa pior os eventos no total, porque mais casos caem onde ele sempre foi mais fraco.",
    ),
} | {
    f"{code}.{variant}": step
    for code in (
        "concern_step.degradation",
        "alert_step.degradation",
        "next_step.temporal_degradation",
    )
    for variant, step in _STEPS.items()
}

ANSWERS = _WHERE | _WHY | _CUTOFF
MESSAGES = _SEGMENTS | ANSWERS | _CALIBRATION | _VARIANTS
