"""Acknowledgements, accepted levels and signatures."""

from .message import Message

MESSAGES = {
    "acknowledged": Message(
        "{by} has acknowledged the degradation. It stays open, and pages again if it worsens.",
        "{by} registrou ciência da degradação. Ela continua aberta, e volta a alertar se piorar.",
    ),
    "acknowledged_until": Message(
        "{by} has acknowledged the degradation until {until:date}. It stays open, and pages again after that day or if it worsens.",
        "{by} registrou ciência da degradação até {until:date}. Ela continua aberta, e volta a alertar após esse dia ou se piorar.",
    ),
    "ack_lapsed": Message(
        "The acknowledgement by {by} ran until {until:date}.",
        "A ciência registrada por {by} valia até {until:date}.",
    ),
    "ack_worsened": Message(
        "It has worsened since {by} acknowledged it: the AUROC went from {level:f3} to {auroc:f3} in {month:month}.",
        "Piorou desde que {by} registrou ciência: a AUROC passou de {level:f3} para {auroc:f3} em {month:month}.",
    ),
    "decision_note": Message("Note: {note}", "Observação: {note}"),
    "accepted_by": Message(
        "{by} accepted the lower level, an AUROC of {auroc:f3} from {first:month} to {last:month}, as the new reference. That closed the degradation by a decision, not by a recovery.",
        "{by} aceitou o nível mais baixo, uma AUROC de {auroc:f3} de {first:month} a {last:month}, como nova referência. Isso encerrou a degradação por decisão, não por recuperação.",
    ),
    "window_holds_accepted_fall": Message(
        "This month's window still holds that fall, so check 8 still reports it.",
        "A janela deste mês ainda contém essa queda, e a verificação 8 ainda a aponta.",
    ),
    "concern.level_accepted": Message(
        "Decayed, and the lower level was accepted", "Degradado, e o nível mais baixo foi aceito"
    ),
    "concern_step.level_accepted": Message(
        "Check that the cut-off and the other controls suit the lower level.",
        "Confira se o ponto de corte e os demais controles servem ao nível mais baixo.",
    ),
    "meaning.level_accepted": Message(
        "The score separates events worse than it did. Later months are compared with this lower level.",
        "O score separa os eventos pior do que antes. Os meses seguintes são comparados com este nível mais baixo.",
    ),
    "ruling.approve": Message("Approved", "Aprovado"),
    "ruling.conditional": Message("Approved with conditions", "Aprovado com ressalvas"),
    "ruling.reject": Message("Rejected", "Reprovado"),
    "signature.superseded": Message("Superseded by another result", "Superado por outro resultado"),
    "signature.replaced": Message(
        "Replaced by a later signature", "Substituído por assinatura posterior"
    ),
    "decided": Message("{what} by {by} on {day:date}", "{what} por {by} em {day:date}"),
    "decision.acknowledged": Message("Acknowledged", "Ciência registrada"),
    "decision.until": Message("until {until:date}", "até {until:date}"),
    "decision.accepted": Message("Lower level accepted", "Nível mais baixo aceito"),
    "decisions_left_out": Message(
        "Further decisions, in the full report: {count:int}.",
        "Outras decisões, no laudo completo: {count:int}.",
    ),
    "name_is_declared": Message(
        "A name is a declaration, not an authentication.",
        "Um nome é uma declaração, não uma autenticação.",
    ),
    "awaits.degradation": Message(
        "Acknowledge the degradation in {month}.", "Registrar ciência da degradação em {month}."
    ),
    "awaits.worsened": Message(
        "Acknowledge {month} again: the degradation has worsened.",
        "Registrar nova ciência em {month}: a degradação piorou.",
    ),
    "awaits.expired": Message(
        "Acknowledge {month} again: the acknowledgement has expired.",
        "Registrar nova ciência em {month}: a anterior expirou.",
    ),
    "awaits.alerts": Message(
        "Acknowledge {kinds} in {month}.", "Registrar ciência de {kinds} em {month}."
    ),
    "awaits.signature": Message("Sign {month}.", "Assinar {month}."),
    "awaits.new_signature": Message(
        "Sign {month} again: its result has changed.",
        "Assinar {month} de novo: o resultado mudou.",
    ),
    "overview": Message("Overview", "Visão geral"),
    "overview.title": Message("Models: {count:int}", "Modelos: {count:int}"),
    "overview.as_of": Message(
        "As of {moment}. The worst comes first.", "Situação em {moment}. O pior vem primeiro."
    ),
    "overview.model": Message("Model", "Modelo"),
    "overview.verdict": Message("Last verdict", "Último veredito"),
    "overview.degradation": Message("Open degradation", "Degradação aberta"),
    "overview.ahead": Message("Early warning", "Aviso antecipado"),
    "overview.awaits": Message("Awaits a person", "Aguarda uma pessoa"),
    "overview.no_look": Message("Not watched", "Sem acompanhamento"),
    "overview.look_made": Message("Looked on {day:date}", "Examinado em {day:date}"),
    "overview.look_old": Message("No look since {day:date}", "Sem exame desde {day:date}"),
    "overview.look_blind": Message(
        "Nothing to compare on {day:date}", "Nada a comparar em {day:date}"
    ),
    "overview.broken": Message("Broken", "Com defeito"),
    "overview.since": Message("Since {month}", "Desde {month}"),
    "overview.mend": Message("Mend the monitor.", "Corrigir o monitor."),
    "overview.sources_unread": Message(
        "The sources were not read, so labels that arrived since each month was last loaded are not seen here. --read-source looks for them.",
        "As origens não foram lidas, e rótulos que chegaram após a última carga de cada mês não aparecem aqui. --read-source os procura.",
    ),
    "result_fingerprint": Message("result", "resultado"),
}
