"""All that the API, the dashboard and the admin can do. An action is one function and one transaction.

The caller has checked who is asking. An action raises ValidationError for bad input, a Refusal for a wrong state
or a passed limit, and Session.DoesNotExist if the session has gone meanwhile; it then stores nothing.
"""
