{{ forbidden_contacts(ref('proposed_list')) }}
