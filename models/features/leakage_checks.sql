{{ config(meta={'replays_families': true}) }}
-- depends_on: {{ ref('leakage_sample') }}

{% set families = feature_families() %}
{% set cutoffs = rows_of(ref('leakage_cutoffs'), order_by='cutoff') %}
{% set inputs = dated_inputs(families if cutoffs else []) %}

with replays as ({{ censored_replays(families, cutoffs, inputs.dated) }})

select
    family,
    cutoff,
    variant,
    case
        when repeats then concat(family, ' returns several rows for one customer_id and as_of. Group by both.')
        when changed <> ''
            then concat(
                family, ' reads the future: ', changed, ' changed when data from ', cutoff, ' on was ', variant,
                '. Join each input on known_on < spine.as_of, and ignore later dates inside earlier rows.'
            )
    end as message
from replays

union all

select
    family,
    null as cutoff,
    'undated' as variant,
    concat(
        family, ' cannot be tested for leakage, because ', input, ' has no known_on column. ',
        'Add the date on which each row became known, or set static: true in its meta if it never changes.'
    ) as message
from ({{ literal_rows({'family': 'string', 'input': 'string'}, inputs.undated) }}) as undated
