{# The events that nextbest reads, each with senders' words for it, in lower case and without spaces or punctuation. #}
{% macro event_vocabulary() %}
    {{ return({
        'email_open': [
            'emailopen', 'emailopened', 'open', 'opens', 'opened', 'openedemail', 'openemail', 'uniqueopen', 'uniqueopened',
            'initialopen', 'firstopen',
        ],
        'email_click': [
            'emailclick', 'emailclicked', 'emaillinkclicked', 'click', 'clicks', 'clicked', 'clickedemail', 'clickemail',
            'linkclick', 'linkclicked', 'clickedlink', 'uniqueclick',
        ],
        'app_open': ['appopen', 'appopened', 'openedapp', 'applicationopened'],
        'web_session': ['websession'],
        'benefit_use': ['benefituse'],
        'unsubscribe': [
            'unsubscribe', 'unsubscribes', 'unsubscribed', 'unsubscription', 'unsub', 'unsubs', 'optout', 'optedout', 'stop',
            'emailunsubscribe', 'emailunsubscribed', 'unsubscribeemail', 'smsunsubscribe', 'emailoptout', 'smsoptout',
            'groupunsubscribe', 'listunsubscribe', 'linkunsubscribe', 'globalunsubscribe', 'oneclickunsubscribe',
            'unsubscribedfromlist', 'unsubscribedfromemailmarketing', 'unsubscribedfromsms', 'unsubscribedfromsmsmarketing',
            'manuallysuppressedfromemailmarketing',
        ],
        'complaint': [
            'complaint', 'complaints', 'complained', 'spam', 'spamreport', 'spamreported', 'spamcomplaint', 'reportedspam',
            'markedasspam', 'markedemailasspam', 'emailmarkedasspam', 'emailmarkasspam', 'emailcomplaint', 'abuse', 'abusereport',
        ],
    }) }}
{% endmacro %}


{# A column of events, with the senders' words that this input has put into ours. #}
{% macro in_our_words(column) -%}
    {%- set words = rows_of(ref('event_words'), 'word <> meaning', 'word') -%}
    {%- if words -%}
        case {{ column }}
            {% for row in words %}when {{ text_literal(row.word) }} then {{ text_literal(row.meaning) }} {% endfor %}
            else {{ column }}
        end
    {%- else -%}
        {{ column }}
    {%- endif -%}
{%- endmacro %}
