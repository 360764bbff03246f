{{ config(
    materialized='view',
    meta={'drift_exempt': ['temperature_7d', 'rainfall_7d', 'fuel_price', 'in_school_holiday']}
) }}

-- The site of the last order, because an undated home site could reflect a later move.
with last_site as ({{ last_sites(ref('feature_spine'), ref('staged_orders')) }}),

site_days as (

    select distinct
        site_id,
        as_of
    from last_site

),

conditions as (

    select
        site_days.site_id,
        site_days.as_of,
        cast(sum(conditions.temperature) as double) / nullif(count(conditions.temperature), 0) as temperature_7d,
        cast(sum(conditions.rainfall) as double) / nullif(count(conditions.rainfall), 0) as rainfall_7d,
        cast(sum(conditions.fuel_price) as double) / nullif(count(conditions.fuel_price), 0) as fuel_price
    from site_days
    inner join {{ ref('staged_local_conditions') }} as conditions
        on site_days.site_id = conditions.site_id and site_days.as_of > conditions.known_on
    where conditions.observed_on >= site_days.as_of - 7
    group by all

),

holidays as (

    select
        site_days.site_id,
        site_days.as_of,
        bool_or(site_days.as_of between holidays.starts_on and holidays.ends_on) as in_school_holiday
    from site_days
    inner join {{ ref('staged_school_holidays') }} as holidays
        on site_days.site_id = coalesce(holidays.site_id, site_days.site_id)
    group by all

)

select
    last_site.customer_id,
    last_site.as_of,
    conditions.temperature_7d,
    conditions.rainfall_7d,
    conditions.fuel_price,
    holidays.in_school_holiday,
    sites.catchment_type,
    sites.catchment_population,
    sites.catchment_income
from last_site
left join conditions on last_site.site_id = conditions.site_id and last_site.as_of = conditions.as_of
left join holidays on last_site.site_id = holidays.site_id and last_site.as_of = holidays.as_of
left join {{ ref('staged_sites') }} as sites on last_site.site_id = sites.site_id
