-- A quarter waits a week for its last sends to be loaded. The result is kept for ever, so it also waits for any table
-- that is missing and not waived.
with closed as (

    select distinct cast(date_trunc('quarter', contacts.sent_on) as date) as quarter
    from {{ ref('staged_contacts') }} as contacts
    inner join {{ ref('run_settings') }} as settings on contacts.sent_on < cast(date_trunc('quarter', settings.as_of - 7) as date)
    where (settings.has_consent or settings.waives_consent) and (settings.has_suppressions or settings.waives_suppressions)

)

select quarter from closed
except
select quarter from {{ history('audit_log') }}
