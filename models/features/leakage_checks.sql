{{ config(meta={'replays_families': true}) }}
-- depends_on: {{ ref('leakage_sample') }}

{% set families = feature_families() %}
{% set cutoffs = rows_of(ref('leakage_cutoffs'), order_by='cutoff') %}
{% set dated = {} %}
{% set undated = [] %}
{% for family in families if cutoffs %}
    {% for name, input in family_inputs(family).items() if not input.config.meta.get('static') %}
        {% set kinds = dated[name].kinds if name in dated else column_kinds('select * from ' ~ input.relation_name) %}
        {% if 'known_on' in kinds %}
            {% do dated.update({name: {'node': input, 'kinds': kinds}}) %}
        {% else %}
            {% do undated.append([text_literal(family.name), text_literal(name)]) %}
        {% endif %}
    {% endfor %}
{% endfor %}

with replays as ({{ censored_replays(families, cutoffs, dated) }})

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
from ({{ literal_rows({'family': 'string', 'input': 'string'}, undated) }}) as undated
