"""The labels of the diagnosis's tables and charts."""

from dagster_bancada.text import Message

MESSAGES = {
    "segment_name.band": Message(
        "{over:number} to {up_to:number}", "{over:number} a {up_to:number}"
    ),
    "segment_name.over": Message("over {over:number}", "acima de {over:number}"),
    "segment_name.up_to": Message("up to {up_to:number}", "até {up_to:number}"),
    "segment_name.any_number": Message("other values", "outros valores"),
    "segment_name.blank": Message("(blank)", "(em branco)"),
    "segment_name.rare": Message("(rare values)", "(valores raros)"),
    "segment_name.never_seen": Message("(never seen)", "(nunca vistos)"),
    "segment_name.returning": Message("returning", "recorrentes"),
    "segment_name.new": Message("new", "novos"),
    "segment_name.no_history": Message("(no history)", "(sem histórico)"),
    "other_segments": Message("{count:int} others", "outros {count:int}"),
    "chart.segments": Message("The fall by {column}", "A queda por {column}"),
    "chart.reliability": Message("Predicted against observed", "Previsto contra observado"),
    "legend.within": Message("Score worse", "Score pior"),
    "legend.mix": Message("Mix", "Composição"),
    "legend.named": Message("Beyond chance", "Além do acaso"),
    "legend.calibrated": Message("Calibrated", "Calibrado"),
    "legend.observed_rate": Message("Observed", "Observado"),
    "axis.auroc_lost": Message("AUROC lost", "AUROC perdida"),
    "axis.predicted": Message("Predicted probability", "Probabilidade prevista"),
    "axis.event_rate": Message("Share of events", "Parcela de eventos"),
    "diagnosis.segments": Message("By segment", "Por segmento"),
    "diagnosis.reference": Message(
        "Each pair of figures goes from the reference to this month.",
        "Cada par de números vai da referência a este mês.",
    ),
    "diagnosis.earlier_cases": Message(
        "Each pair of figures goes from the earlier cases to the later ones, as check 8 divides them.",
        "Cada par de números vai dos casos anteriores aos posteriores, como a verificação 8 os divide.",
    ),
    "diagnosis.how_to_read": Message(
        "A segment's AUROC ranks its events against all non-events. Each column's parts add up to the whole change, and a negative one is a loss. Only a segment marked as beyond chance has been shown to differ from the others.",
        "A AUROC de um segmento compara os eventos dele com todos os não eventos. As parcelas de cada coluna somam a variação total, e uma parcela negativa é perda. Só um segmento marcado como além do acaso mostrou diferir dos outros.",
    ),
    "diagnosis.by_non_events": Message(
        "Here a segment's AUROC ranks its non-events against all events.",
        "Aqui a AUROC de um segmento compara os não eventos dele com todos os eventos.",
    ),
    "diagnosis.event_share": Message("Share of events", "Parcela dos eventos"),
    "diagnosis.mix": Message("From the mix", "Pela composição"),
    "diagnosis.within": Message("From the score", "Pelo score"),
    "diagnosis.total": Message("All", "Todos"),
    "diagnosis.cutoff": Message("At the cut-off of {cutoff}", "No corte de {cutoff}"),
    "diagnosis.before": Message("Before", "Antes"),
    "diagnosis.now": Message("Now", "Agora"),
    "diagnosis.flag_rate": Message("Cases flagged", "Casos sinalizados"),
    "diagnosis.recall": Message("Events caught (recall)", "Eventos pegos (sensibilidade)"),
    "diagnosis.precision": Message(
        "Flagged cases that are events (precision)", "Sinalizados que são eventos (precisão)"
    ),
    "diagnosis.amount_caught": Message("Lost amount caught", "Valor perdido que é pego"),
    "diagnosis.extra_loss": Message(
        "Extra loss unflagged in a month", "Perda a mais sem sinalização, por mês"
    ),
    "diagnosis.calibration": Message("Calibration", "Calibração"),
    "diagnosis.calibration_scope": Message(
        "The score is declared a probability. These figures do not change the verdict.",
        "O score foi declarado uma probabilidade. Estes números não alteram o veredito.",
    ),
    "diagnosis.calibration_of_month": Message(
        "They are of this month alone.", "Eles são só deste mês."
    ),
    "diagnosis.ratio": Message(
        "Observed over expected events", "Eventos observados sobre previstos"
    ),
    "diagnosis.slope": Message("Slope (1 is calibrated)", "Inclinação (1 é calibrado)"),
    "diagnosis.brier": Message("Brier score", "Escore de Brier"),
}
