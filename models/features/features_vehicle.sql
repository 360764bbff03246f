{{ config(materialized='view') }}

with vehicle_states as (

    select
        spine.customer_id,
        spine.as_of,
        vehicles.vehicle_id,
        vehicles.fuel,
        vehicles.disposed_on,
        cast({{ days_between('vehicles.first_registered_on', 'spine.as_of') }} as double) / 365.25 as age,
        {{ days_between('spine.as_of', 'vehicles.mot_due_on') }} as days_to_mot
    from {{ ref('feature_spine') }} as spine
    inner join {{ ref('staged_vehicles') }} as vehicles
        on spine.customer_id = vehicles.customer_id and spine.as_of > vehicles.known_on
    qualify row_number() over (
        partition by spine.customer_id, spine.as_of, vehicles.vehicle_id order by vehicles.effective_at desc
    ) = 1

),

cars as (

    select
        customer_id,
        as_of,
        count(*) as vehicle_count,
        max(age) as vehicle_age,
        min(days_to_mot) filter (where days_to_mot >= 0) as days_to_mot,
        min(fuel) as fuel,
        bool_or(fuel in ('electric', 'plug_in_hybrid')) as has_plug_in
    from vehicle_states
    where disposed_on is null or disposed_on >= as_of
    group by all

),

known_jobs as (

    select
        spine.customer_id,
        spine.as_of,
        jobs.job,
        jobs.code,
        {{ days_between('jobs.done_on', 'spine.as_of') }} as days_ago,
        concat(jobs.done_on, jobs.code) as dated_code
    from {{ ref('feature_spine') }} as spine
    inner join {{ ref('staged_workshop_jobs') }} as jobs
        on spine.customer_id = jobs.customer_id and spine.as_of > jobs.known_on

),

workshop as (

    select
        customer_id,
        as_of,
        min(days_ago) filter (where job = 'service') as days_since_last_service,
        count(*) filter (where job = 'part_fitted' and days_ago <= 730) as parts_fitted_2y,
        count(*) filter (where job = 'mot_fail' and days_ago <= 730) as mot_fails_2y,
        max_by(code, dated_code) filter (where job = 'mot_fail' and days_ago <= 730) as last_fail_code
    from known_jobs
    group by all

),

mot_consent as (

    select
        spine.customer_id,
        spine.as_of,
        {{ consent_stands('spine.as_of', waived='false') }} as granted
    from {{ ref('feature_spine') }} as spine
    inner join {{ ref('staged_consent') }} as consent
        on spine.customer_id = consent.customer_id and spine.as_of > consent.known_on
    where consent.purpose = 'vehicle_data'
    group by spine.customer_id, spine.as_of

)

select
    spine.customer_id,
    spine.as_of,
    cars.vehicle_count,
    cars.vehicle_age,
    cars.fuel,
    cars.has_plug_in,
    workshop.days_since_last_service,
    workshop.parts_fitted_2y,
    case when mot_consent.granted then cars.days_to_mot end as days_to_mot,
    case when mot_consent.granted then cast(cars.days_to_mot as double) / 30.4375 end as months_to_mot,
    case when mot_consent.granted then workshop.mot_fails_2y end as mot_fails_2y,
    case when mot_consent.granted then workshop.last_fail_code end as last_fail_code
from {{ ref('feature_spine') }} as spine
left join cars on spine.customer_id = cars.customer_id and spine.as_of = cars.as_of
left join workshop on spine.customer_id = workshop.customer_id and spine.as_of = workshop.as_of
left join mot_consent on spine.customer_id = mot_consent.customer_id and spine.as_of = mot_consent.as_of
