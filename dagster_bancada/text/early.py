"""Evidence across months, and the early warning from young labels."""

from .message import Message

MESSAGES = {
    "fell_in_month": Message(
        "The AUROC is {auroc:f3} on this month's {events:int} events, against {level:f3} in the healthy months from the start of {first:month} to the end of {last:month}. That is {z:f1} standard errors lower.",
        "A AUROC é {auroc:f3} nos {events:int} eventos deste mês, contra {level:f3} nos meses saudáveis do início de {first:month} ao fim de {last:month}. São {z:f1} erros-padrão a menos.",
    ),
    "fell_over_months": Message(
        "The AUROC is {auroc:f3} on the {events:int} events since the start of {since:month}, against {level:f3} in the healthy months from the start of {first:month} to the end of {last:month}. That is {z:f1} standard errors lower.",
        "A AUROC é {auroc:f3} nos {events:int} eventos desde o início de {since:month}, contra {level:f3} nos meses saudáveis do início de {first:month} ao fim de {last:month}. São {z:f1} erros-padrão a menos.",
    ),
    "fall_began": Message(
        "The fall probably began in {began:month}.",
        "A queda provavelmente começou em {began:month}.",
    ),
    "fall_unconfirmed": Message(
        "Taken together, the months do not yet show a fall beyond chance.",
        "Em conjunto, os meses ainda não mostram uma queda além do acaso.",
    ),
    "smallest_drop": Message(
        "The smallest drop in AUROC that this month alone would probably have shown is about {drop:f2}.",
        "A menor queda de AUROC que este mês, sozinho, provavelmente teria mostrado é de cerca de {drop:f2}.",
    ),
    "smallest_drop_pooled": Message(
        "This month has too few events alone. The smallest drop in AUROC that the months since {first:month} would probably have shown is about {drop:f2}.",
        "Este mês tem poucos eventos. A menor queda de AUROC que os meses desde {first:month} provavelmente teriam mostrado é de cerca de {drop:f2}.",
    ),
    "verdict_wavers": Message(
        "While it stays near its threshold, further changes to and from this verdict will not be sent.",
        "Enquanto ele ficar perto do limite, novas idas e vindas deste veredito não serão enviadas.",
    ),
    "verdict_settled": Message(
        "It has held for {months:int} months.", "Ele se mantém há {months:int} meses."
    ),
    "concern.suspected": Message("A decay is suspected", "Suspeita de degradação"),
    "meaning.suspected": Message(
        "One comparison shows a fall, but chance could still explain it.",
        "Uma comparação mostra queda, mas o acaso ainda pode explicá-la.",
    ),
    "concern_step.suspected": Message(
        "Watch the next month, which will add to the evidence or dispel it.",
        "Acompanhe o próximo mês, que vai reforçar ou afastar a suspeita.",
    ),
    "concern.early_warning": Message(
        "The first labels point to a decay", "Os primeiros rótulos indicam degradação"
    ),
    "meaning.early_warning": Message(
        "The events known early ranked lower than usual. That is a warning, not a verdict.",
        "Os eventos conhecidos cedo ficaram abaixo do habitual. É um aviso, não um veredito.",
    ),
    "concern_step.early_warning": Message(
        "Look now for a change in the score's inputs or in the fraud itself, without waiting for the verdict.",
        "Procure agora mudanças nas variáveis do score ou na própria fraude, sem esperar o veredito.",
    ),
    "concern.labels_stalled": Message(
        "Labels have stopped arriving", "Os rótulos pararam de chegar"
    ),
    "meaning.labels_stalled": Message(
        "Without new labels, a decay would go unseen.",
        "Sem novos rótulos, uma degradação passaria despercebida.",
    ),
    "concern_step.labels_stalled": Message(
        "Check the feed of outcomes. Until it is mended, do not take the lack of a warning as health.",
        "Confira a carga de desfechos. Até que seja corrigida, não tome a falta de aviso como sinal de saúde.",
    ),
    "young_fell": Message(
        "The {events:int} events known so far among the cases of {first:date} to {last:date} have an AUROC of {auroc:f3}. Labels as young had {level:f3} in the healthy months.",
        "Os {events:int} eventos já conhecidos entre os casos de {first:date} a {last:date} têm AUROC de {auroc:f3}. Rótulos da mesma idade tinham {level:f3} nos meses saudáveis.",
    ),
    "young_ages": Message(
        "Those cases are under {days:int} days old, and half of the events are no more than {median:int} days old.",
        "Esses casos têm menos de {days:int} dias, e metade dos eventos tem até {median:int} dias.",
    ),
    "young_steady": Message(
        "The {events:int} events known so far among the cases of {first:date} to {last:date} show no clear fall: an AUROC of {auroc:f3}, where labels as young had {level:f3} in the healthy months.",
        "Os {events:int} eventos já conhecidos entre os casos de {first:date} a {last:date} não mostram queda clara: AUROC de {auroc:f3}, contra {level:f3} de rótulos da mesma idade nos meses saudáveis.",
    ),
    "young_sight": Message(
        "A drop of under about {drop:f2} could have gone unseen.",
        "Uma queda menor que cerca de {drop:f2} poderia ter passado despercebida.",
    ),
    "young_too_few": Message(
        "There are too few events to compare yet: {events:int} are known among the latest cases.",
        "Ainda há poucos eventos para comparar: {events:int} são conhecidos entre os casos mais recentes.",
    ),
    "young_untimed": Message(
        "There is no early warning: most events of the healthy months have a blank outcome_at. Fill it in at the source, and run those months again.",
        "Não há aviso antecipado: a maioria dos eventos dos meses saudáveis tem outcome_at em branco. Preencha-o na origem e repita esses meses.",
    ),
    "young_no_baseline": Message(
        "There is no early warning yet: it needs a healthy month with a final verdict to compare with.",
        "Ainda não há aviso antecipado: ele precisa de um mês saudável, com veredito final, para comparar.",
    ),
    "labels_stalled": Message(
        "In the {days:int} days to {until:date}, {seen:int} of the latest cases were labelled as events, where about {due:int} were due.",
        "Nos {days:int} dias até {until:date}, {seen:int} dos casos recentes foram rotulados como eventos, quando se esperavam cerca de {due:int}.",
    ),
    "low_labels_stalled": Message(
        "In the {days:int} days to {until:date}, {seen:int} events with low scores were labelled, where about {due:int} were due. If only reviewed cases are being labelled, the score looks better than it is.",
        "Nos {days:int} dias até {until:date}, {seen:int} eventos de score baixo foram rotulados, quando se esperavam cerca de {due:int}. Se só os casos revisados estão sendo rotulados, o score parece melhor do que é.",
    ),
    "source_is_old": Message(
        "The source has no case and no label from the last {days:int} days.",
        "A origem não tem nenhum caso nem rótulo dos últimos {days:int} dias.",
    ),
    "early_warning_pending": Message(
        "This was first seen on {day:date}, and awaits mature labels.",
        "Isto foi visto pela primeira vez em {day:date} e aguarda rótulos maduros.",
    ),
    "early_warning_confirmed": Message(
        "This confirms the early warning of {day:date}.",
        "Isto confirma o aviso antecipado de {day:date}.",
    ),
    "early_warning_withdrawn": Message(
        "The early warning of {day:date} is withdrawn: the mature labels do not bear it out.",
        "O aviso antecipado de {day:date} foi retirado: os rótulos maduros não o confirmam.",
    ),
    "early_needs_outcome_at": Message(
        "There is no early warning, so a decay would show only when its labels mature, {days:int} days after the month ends. To get one every week, map columns.outcome_at to the time at which each outcome became known.",
        "Não há aviso antecipado, e uma degradação só apareceria com os rótulos maduros, {days:int} dias após o fim do mês. Para recebê-lo toda semana, mapeie columns.outcome_at para o momento em que cada desfecho foi conhecido.",
    ),
    "early_needs_method_2": Message(
        "There is no early warning under method 1. To get one every week, set method: 2 with an amendment.",
        "Não há aviso antecipado no método 1. Para recebê-lo toda semana, defina method: 2 com uma emenda.",
    ),
    "early_nothing_young": Message(
        "There are no young labels to look at: every month that is watched has matured.",
        "Não há rótulos recentes a examinar: todos os meses acompanhados já maturaram.",
    ),
    "early_not_looked": Message(
        "The young labels have not been looked at yet. The weekly schedule does that, and so does bancada run.",
        "Os rótulos recentes ainda não foram examinados. O agendamento semanal faz isso, e bancada run também.",
    ),
    "early_look_is_old": Message(
        "The young labels were last looked at on {day:date}, so the early warning is out of date.",
        "Os rótulos recentes foram examinados pela última vez em {day:date}; o aviso antecipado está desatualizado.",
    ),
    "backtest_nothing_mature": Message(
        "No month's labels have matured, so there is no verdict. See label_maturity_days.",
        "Nenhum mês tem rótulos maduros, e não há veredito. Veja label_maturity_days.",
    ),
    "backtest.month": Message("Month", "Mês"),
    "backtest.standing": Message("Standing", "Situação"),
    "backtest.auroc": Message("AUROC of the month", "AUROC do mês"),
    "backtest.sight": Message("Smallest visible drop", "Menor queda visível"),
    "backtest.alerts": Message("Alerts", "Alertas"),
    "backtest.raised": Message("{kind} on {day}", "{kind} em {day}"),
    "backtest.withdrawn": Message(
        "{kind} on {day}, withdrawn on {until}", "{kind} em {day}, retirado em {until}"
    ),
    "early_looked": Message("Young labels on {day:date}:", "Rótulos recentes em {day:date}:"),
}
