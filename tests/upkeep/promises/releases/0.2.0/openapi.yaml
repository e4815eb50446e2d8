openapi: 3.1.0
info:
  title: Agentsite
  version: '1'
  description: Run agents in the background, watch them live, and cancel, rewind or
    fork them.
paths:
  /api/v1/agents/:
    get:
      operationId: agents_list
      description: |-
        Instructions, a model, tools and a budget. One that is in use can be retired, but not deleted.

        Staff change them. A project's are seen only by its members, and changed by its editors too.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - agents
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAgentList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: agents_create
      description: |-
        Instructions, a model, tools and a budget. One that is in use can be retired, but not deleted.

        Staff change them. A project's are seen only by its members, and changed by its editors too.
      tags:
      - agents
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AgentRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agent'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/agents/{name}/:
    get:
      operationId: agents_retrieve
      description: |-
        Instructions, a model, tools and a budget. One that is in use can be retired, but not deleted.

        Staff change them. A project's are seen only by its members, and changed by its editors too.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - agents
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agent'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: agents_partial_update
      description: |-
        Instructions, a model, tools and a budget. One that is in use can be retired, but not deleted.

        Staff change them. A project's are seen only by its members, and changed by its editors too.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - agents
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedAgentRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agent'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: agents_destroy
      description: |-
        Instructions, a model, tools and a budget. One that is in use can be retired, but not deleted.

        Staff change them. A project's are seen only by its members, and changed by its editors too.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - agents
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/agents/{name}/diff/:
    get:
      operationId: agents_diff_retrieve
      description: The fields in which two versions differ, each with its values `from`
        and `to`.
      parameters:
      - in: query
        name: from
        schema:
          type: integer
          minimum: 1
        description: By default the live version.
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      - in: query
        name: to
        schema:
          type: integer
          minimum: 1
        description: By default the live version.
      tags:
      - agents
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionDiff'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/agents/{name}/publish/:
    post:
      operationId: agents_publish_create
      description: Make a version live. An earlier one rolls the agent back.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - agents
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PublishRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agent'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/agents/{name}/versions/:
    get:
      operationId: agents_versions_list
      description: The agent's versions, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - agents
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAgentVersionList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: agents_versions_create
      description: 'Make a draft: the live version, with these fields changed. Nothing
        goes live.'
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - agents
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DraftRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AgentVersion'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/agents/{name}/versions/{number}/:
    get:
      operationId: agents_versions_retrieve
      description: One version of the agent.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      - in: path
        name: number
        schema:
          type: integer
        required: true
      tags:
      - agents
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AgentVersion'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/allowances/{username}/:
    get:
      operationId: allowances_retrieve
      description: A user's caps, by user name. Everyone reads their own; staff read
        and set anyone's.
      parameters:
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[\w.@+-]+$
        required: true
      tags:
      - allowances
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Allowance'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: allowances_partial_update
      description: A user's caps, by user name. Everyone reads their own; staff read
        and set anyone's.
      parameters:
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[\w.@+-]+$
        required: true
      tags:
      - allowances
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedAllowanceRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Allowance'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/audit/:
    get:
      operationId: audit_list
      description: Who did what, newest first. For staff.
      parameters:
      - in: query
        name: action
        schema:
          type: string
          minLength: 1
        description: Such as agent.published.
      - in: query
        name: actor
        schema:
          type: string
          minLength: 1
        description: A user's name at the time, or OWNER/END_USER.
      - in: query
        name: created_after
        schema:
          type: string
          format: date-time
      - in: query
        name: created_before
        schema:
          type: string
          format: date-time
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: target
        schema:
          type: string
          minLength: 1
      tags:
      - audit
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAuditEntryList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/audit/export/:
    get:
      operationId: audit_export_retrieve
      description: All the entries that match, as one file.
      parameters:
      - in: query
        name: action
        schema:
          type: string
          minLength: 1
        description: Such as agent.published.
      - in: query
        name: actor
        schema:
          type: string
          minLength: 1
        description: A user's name at the time, or OWNER/END_USER.
      - in: query
        name: created_after
        schema:
          type: string
          format: date-time
      - in: query
        name: created_before
        schema:
          type: string
          format: date-time
      - in: query
        name: format
        schema:
          enum:
          - csv
          - jsonl
          type: string
          x-spec-enum-id: 74936407f1d002f3
          default: jsonl
          minLength: 1
        description: |-
          * `csv` - csv
          * `jsonl` - jsonl
      - in: query
        name: target
        schema:
          type: string
          minLength: 1
      tags:
      - audit
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/jsonl:
              schema:
                type: string
            text/csv:
              schema:
                type: string
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/bisections/{id}/:
    get:
      operationId: bisections_retrieve
      description: The base of the REST API's views. An end user gets only what `end_user_routes`
        names.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: query
        name: wait
        schema:
          type: number
          format: double
          maximum: 60
          minimum: 0
          default: 0.0
        description: Seconds to wait for it to end.
      tags:
      - bisections
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bisection'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/bisections/{id}/cancel/:
    post:
      operationId: bisections_cancel_create
      description: Harmless on one that has ended.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - bisections
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bisection'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/cases/{id}/:
    get:
      operationId: cases_retrieve
      description: The base of the REST API's views. An end user gets only what `end_user_routes`
        names.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - cases
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: cases_partial_update
      description: After a change of input or checks, its earlier results are no longer
        a baseline.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - cases
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedCaseChangesRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: cases_destroy
      description: Delete it with its results in every evaluation.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - cases
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/definitions/:
    get:
      operationId: definitions_retrieve
      description: All that the caller may change, without defaults. Of secrets, only
        the names.
      tags:
      - definitions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Definitions'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: definitions_create
      description: Make the site match, all or nothing. A refusal's `fields` are JSON
        Pointers into the body.
      tags:
      - definitions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ApplyRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Application'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/end-user-allowances/:
    get:
      operationId: end_user_allowances_list
      description: The caps of the caller's end users. The caller's own caps hold
        for all of them together.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - end-user-allowances
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEndUserAllowanceList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: end_user_allowances_create
      description: The caps of the caller's end users. The caller's own caps hold
        for all of them together.
      tags:
      - end-user-allowances
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EndUserAllowanceRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EndUserAllowance'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/end-user-allowances/{id}/:
    get:
      operationId: end_user_allowances_retrieve
      description: The caps of the caller's end users. The caller's own caps hold
        for all of them together.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - end-user-allowances
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EndUserAllowance'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: end_user_allowances_partial_update
      description: The caps of the caller's end users. The caller's own caps hold
        for all of them together.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - end-user-allowances
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedEndUserAllowanceRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EndUserAllowance'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: end_user_allowances_destroy
      description: The caps of the caller's end users. The caller's own caps hold
        for all of them together.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - end-user-allowances
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/end-user-tokens/:
    post:
      operationId: end_user_tokens_create
      description: Make a short-lived token for one of your end users, to use from
        their browser. It is shown only now.
      tags:
      - end-user-tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EndUserTokenRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EndUserToken'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/end-user-tokens/revoke/:
    post:
      operationId: end_user_tokens_revoke_create
      description: End all of an end user's tokens, as when they sign out. Their runs
        go on.
      tags:
      - end-user-tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RevocationRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Revocation'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/environments/:
    get:
      operationId: environments_list
      description: What agents' commands run in, for staff only. One that an agent
        uses cannot be deleted.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - environments
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEnvironmentList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: environments_create
      description: What agents' commands run in, for staff only. One that an agent
        uses cannot be deleted.
      tags:
      - environments
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EnvironmentRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Environment'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/environments/{name}/:
    get:
      operationId: environments_retrieve
      description: What agents' commands run in, for staff only. One that an agent
        uses cannot be deleted.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - environments
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Environment'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: environments_partial_update
      description: What agents' commands run in, for staff only. One that an agent
        uses cannot be deleted.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - environments
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedEnvironmentRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Environment'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: environments_destroy
      description: What agents' commands run in, for staff only. One that an agent
        uses cannot be deleted.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - environments
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/evaluations/{id}/:
    get:
      operationId: evaluations_retrieve
      description: Every figure counts only the cases that the caller may read.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: query
        name: wait
        schema:
          type: number
          format: double
          maximum: 60
          minimum: 0
          default: 0.0
        description: Seconds to wait for it to end.
      tags:
      - evaluations
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: evaluations_destroy
      description: Stop it, and delete it with its sessions.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - evaluations
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/evaluations/{id}/bisect/:
    post:
      operationId: evaluations_bisect_create
      description: Find the version that broke a case.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - evaluations
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BisectRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Bisection'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/evaluations/{id}/cancel/:
    post:
      operationId: evaluations_cancel_create
      description: Its results so far stay. Harmless on one that has ended.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - evaluations
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/evaluations/{id}/results/:
    get:
      operationId: evaluations_results_list
      description: One for each case and repeat that has an outcome, in the suite's
        order.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: outcome
        schema:
          enum:
          - passed
          - failed
          - error
          type: string
          x-spec-enum-id: 7581d7a9a1859ca5
          minLength: 1
        description: |-
          * `passed` - passed
          * `failed` - failed
          * `error` - error
      - in: query
        name: pending
        schema:
          type: boolean
          default: false
        description: Also those that have not finished, whose outcome is null.
      tags:
      - evaluations
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedResultList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/me/:
    get:
      operationId: me_retrieve
      description: Who is asking, and with which token.
      tags:
      - me
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Me'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/memories/:
    get:
      operationId: memories_list
      description: The lasting facts that the caller's sessions are told, or those
        of one of their end users.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: query
        name: end_user
        schema:
          type: string
          minLength: 1
          maxLength: 200
        description: Lists theirs in the place of yours.
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - memories
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMemoryList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: memories_create
      description: The lasting facts that the caller's sessions are told, or those
        of one of their end users.
      tags:
      - memories
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MemoryRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Memory'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/memories/{id}/:
    get:
      operationId: memories_retrieve
      description: The lasting facts that the caller's sessions are told, or those
        of one of their end users.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - memories
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Memory'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: memories_partial_update
      description: The lasting facts that the caller's sessions are told, or those
        of one of their end users.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - memories
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedMemoryRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Memory'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: memories_destroy
      description: The lasting facts that the caller's sessions are told, or those
        of one of their end users.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - memories
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/models/:
    get:
      operationId: models_list
      description: Named endpoints. Staff change them; a model that is in use can
        be retired, but not deleted.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - models
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedModelList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: models_create
      description: Named endpoints. Staff change them; a model that is in use can
        be retired, but not deleted.
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModelRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/models/{name}/:
    get:
      operationId: models_retrieve
      description: Named endpoints. Staff change them; a model that is in use can
        be retired, but not deleted.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - models
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: models_partial_update
      description: Named endpoints. Staff change them; a model that is in use can
        be retired, but not deleted.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - models
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedModelRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: models_destroy
      description: Named endpoints. Staff change them; a model that is in use can
        be retired, but not deleted.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - models
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/:
    get:
      operationId: projects_list
      description: Staff change projects and their members. Members read theirs.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - projects
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProjectList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: projects_create
      description: Staff change projects and their members. Members read theirs.
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProjectRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedProject'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/{name}/:
    get:
      operationId: projects_retrieve
      description: Staff change projects and their members. Members read theirs.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Project'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: projects_partial_update
      description: '`sessions_to_delete` says how many sessions its retention is about
        to delete.'
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedProjectRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedProject'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: projects_destroy
      description: 409 while sessions, agents, suites, repositories or schedules belong
        to it.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/{name}/members/:
    get:
      operationId: projects_members_list
      description: Staff change projects and their members. Members read theirs.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMemberList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/{name}/members/{username}/:
    put:
      operationId: projects_members_update
      description: Give a user a role, or another one.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MemberRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Member'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: projects_members_destroy
      description: Take away their role and their shares in it. Their streams close,
        and their runs are cancelled.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/projects/{name}/retention/:
    get:
      operationId: projects_retention_retrieve
      description: What a retention of so many days would delete now. It deletes nothing.
      parameters:
      - in: query
        name: days
        schema:
          type: integer
          maximum: 36500
          minimum: 1
        description: By default its own.
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - projects
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Forecast'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/repositories/:
    get:
      operationId: repositories_list
      description: Git repositories. Staff change them, and whoever may use one can
        read it.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - repositories
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRepositoryList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: repositories_create
      description: Git repositories. Staff change them, and whoever may use one can
        read it.
      tags:
      - repositories
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RepositoryRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Repository'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/repositories/{name}/:
    get:
      operationId: repositories_retrieve
      description: Git repositories. Staff change them, and whoever may use one can
        read it.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - repositories
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Repository'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: repositories_partial_update
      description: Git repositories. Staff change them, and whoever may use one can
        read it.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - repositories
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedRepositoryRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Repository'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: repositories_destroy
      description: Git repositories. Staff change them, and whoever may use one can
        read it.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - repositories
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/:
    get:
      operationId: runs_list
      description: The caller's runs, newest first.
      parameters:
      - in: query
        name: all
        schema:
          type: boolean
          default: false
        description: Everyone's, for staff and reviewers.
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: query
        name: end_reason
        schema:
          enum:
          - answered
          - done
          - user
          - superseded
          - parent
          - predecessor
          - disabled
          - revoked
          - budget_exhausted
          - agent_stuck
          - connection_lost
          - model_error
          - output_truncated
          - refused
          - invalid_output
          - git_error
          - auth_error
          - context_overflow
          - observation_rejected
          - worker_lost
          - unclassified
          type: string
          x-spec-enum-id: 04cc3dda23bf6d45
          minLength: 1
        description: |-
          * `answered` - answered
          * `done` - done
          * `user` - user
          * `superseded` - superseded
          * `parent` - parent
          * `predecessor` - predecessor
          * `disabled` - disabled
          * `revoked` - revoked
          * `budget_exhausted` - budget_exhausted
          * `agent_stuck` - agent_stuck
          * `connection_lost` - connection_lost
          * `model_error` - model_error
          * `output_truncated` - output_truncated
          * `refused` - refused
          * `invalid_output` - invalid_output
          * `git_error` - git_error
          * `auth_error` - auth_error
          * `context_overflow` - context_overflow
          * `observation_rejected` - observation_rejected
          * `worker_lost` - worker_lost
          * `unclassified` - unclassified
      - in: query
        name: feedback
        schema:
          enum:
          - 1
          - -1
          type: integer
          x-spec-enum-id: ac4f4a7dd888d3fe
        description: |-
          Those to which somebody gave this score.

          * `1` - 1
          * `-1` - -1
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: project
        schema:
          type: string
          minLength: 1
        description: All of that project's, whoever owns them.
      - in: query
        name: shared
        schema:
          type: boolean
          default: false
        description: Those that others have shared with the caller.
      - in: query
        name: status
        schema:
          enum:
          - queued
          - running
          - waiting
          - cancelling
          - completed
          - failed
          - cancelled
          type: string
          x-spec-enum-id: fea8daacd04318ee
          minLength: 1
        description: |-
          * `queued` - queued
          * `running` - running
          * `waiting` - waiting
          * `cancelling` - cancelling
          * `completed` - completed
          * `failed` - failed
          * `cancelled` - cancelled
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/:
    get:
      operationId: runs_retrieve
      description: The base of the REST API's views. An end user gets only what `end_user_routes`
        names.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: query
        name: wait
        schema:
          type: number
          format: double
          maximum: 60
          minimum: 0
          default: 0.0
        description: Seconds to wait for it to end or to wait.
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/cancel/:
    post:
      operationId: runs_cancel_create
      description: Stop the run, and those queued behind it. Harmless on one that
        has ended.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/dismiss/:
    post:
      operationId: runs_dismiss_create
      description: Take a run that never started off its session's unsent inputs.
        Harmless on any other.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/feedback/:
    get:
      operationId: runs_feedback_list
      description: Everyone's feedback on the run, oldest first. An end user gets
        only their own.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFeedbackList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: runs_feedback_create
      description: Rate an ended run. If it takes the place of your earlier feedback
        on that run, the status is 200.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewFeedbackRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
          description: ''
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feedback'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: runs_feedback_destroy
      description: Take your feedback back. Harmless if you gave none.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/replay/:
    post:
      operationId: runs_replay_create
      description: Run it again in a fork. Calls that could have side effects get
        their recorded results.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReplayRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/retry/:
    post:
      operationId: runs_retry_create
      description: Go on, in a new run, where a failed or cancelled one stopped.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetryRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/skill/:
    get:
      operationId: runs_skill_retrieve
      description: The skill that was made from the run. Its name changes when the
        draft is written.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Skill'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: runs_skill_create
      description: Have the session's model draft a skill from a completed run. Asking
        again only repeats a failed try.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Skill'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/stream/:
    get:
      operationId: runs_stream_retrieve
      description: The run's events and deltas. It closes after `run.ended`.
      parameters:
      - in: header
        name: Last-Event-ID
        schema:
          type: string
        description: Takes the place of `after`.
      - in: query
        name: after
        schema:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          default: 0
        description: The last `seq` that you have.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/event-stream:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  event:
                    type: string
                  data:
                    type: string
                    contentMediaType: application/json
                    contentSchema:
                      $ref: '#/components/schemas/Frame'
          description: Server-sent events, each of this shape.
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/runs/{id}/withdraw/:
    post:
      operationId: runs_withdraw_create
      description: Cancel a queued run and leave those behind it in line. 409 once
        it has started.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - runs
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/schedules/:
    get:
      operationId: schedules_list
      description: Each tick starts a new session with the same input.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - schedules
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedScheduleList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: schedules_create
      description: Each tick starts a new session with the same input.
      tags:
      - schedules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/schedules/{id}/:
    get:
      operationId: schedules_retrieve
      description: Each tick starts a new session with the same input.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - schedules
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: schedules_partial_update
      description: Each tick starts a new session with the same input.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - schedules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedScheduleRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: schedules_destroy
      description: Each tick starts a new session with the same input.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - schedules
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/schedules/{id}/run/:
    post:
      operationId: schedules_run_create
      description: Start a session now, also while paused.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - schedules
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/:
    get:
      operationId: sessions_list
      description: |-
        The caller's sessions: the newest first, or those with the latest activity.

        A parameter `metadata.KEY` keeps those whose metadata has that value.
      parameters:
      - in: query
        name: agent
        schema:
          type: string
          minLength: 1
      - in: query
        name: all
        schema:
          type: boolean
          default: false
        description: Everyone's, for staff and reviewers.
      - in: query
        name: created_after
        schema:
          type: string
          format: date-time
      - in: query
        name: created_before
        schema:
          type: string
          format: date-time
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: query
        name: end_user
        schema:
          type: string
          minLength: 1
          maxLength: 200
        description: Your own id for a person who has no account here.
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: model
        schema:
          type: string
          minLength: 1
      - in: query
        name: order
        schema:
          enum:
          - created
          - activity
          type: string
          x-spec-enum-id: d523fffc04ff1223
          default: created
          minLength: 1
        description: |-
          By `created_at` or by `updated_at`.

          * `created` - created
          * `activity` - activity
      - in: query
        name: parent
        schema:
          type: string
          minLength: 1
        description: Lists a session's forks and subagents.
      - in: query
        name: project
        schema:
          type: string
          minLength: 1
        description: All of that project's, whoever owns them.
      - in: query
        name: purpose
        schema:
          enum:
          - live
          - replay
          - evaluation
          type: string
          x-spec-enum-id: 70f619d52afa5c53
          minLength: 1
        description: |-
          By default all but evaluations.

          * `live` - live
          * `replay` - replay
          * `evaluation` - evaluation
      - in: query
        name: q
        schema:
          type: string
          maxLength: 1000
        description: Words in the title or in a message.
      - in: query
        name: shared
        schema:
          type: boolean
          default: false
        description: Those that others have shared with the caller.
      - in: query
        name: status
        schema:
          enum:
          - idle
          - running
          - waiting
          - ended
          type: string
          x-spec-enum-id: c5b27a2ae889508a
          minLength: 1
        description: |-
          * `idle` - idle
          * `running` - running
          * `waiting` - waiting
          * `ended` - ended
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSessionList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: sessions_create
      description: Start a session, by default with the default agent.
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SessionRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/:
    get:
      operationId: sessions_retrieve
      description: Routes under sessions/ID/.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: sessions_partial_update
      description: A new model or agent holds from the next turn, also in mid-run.
        A new agent brings its model.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSessionRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: sessions_destroy
      description: Stop the session's runs and delete it. Its forks keep what they
        share.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/archive/:
    get:
      operationId: sessions_archive_retrieve
      description: A snapshot's files, links and empty folders as a gzipped tar.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: query
        name: snapshot
        schema:
          type: string
          minLength: 1
        description: By default the head, with the open turn.
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/cancel/:
    post:
      operationId: sessions_cancel_create
      description: Cancel its active and queued runs.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/clone/:
    post:
      operationId: sessions_clone_create
      description: Queue a run that puts a repository's files and history in the workspace.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CloneRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/compact/:
    post:
      operationId: sessions_compact_create
      description: Lay a summary over all but the last four turns, at the most. Every
        message stays readable.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/compare/:
    post:
      operationId: sessions_compare_create
      description: Send one input to several models, each in a fork of its own.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompareRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/diff/:
    get:
      operationId: sessions_diff_retrieve
      description: What changed between two snapshots, as a patch for `git apply`,
        without `.git` and ignored paths.
      parameters:
      - in: query
        name: from
        schema:
          type: string
          minLength: 1
        description: A snapshot.
        required: true
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: query
        name: to
        schema:
          type: string
          minLength: 1
        description: By default the head.
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/x-diff:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/end/:
    post:
      operationId: sessions_end_create
      description: Cancel its runs and close it for good. It can still be read and
        forked.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/events/:
    get:
      operationId: sessions_events_list
      description: The stored events, oldest first.
      parameters:
      - in: query
        name: after
        schema:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          default: 0
        description: The last `seq` that you have.
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFrameList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/export/:
    get:
      operationId: sessions_export_retrieve
      description: The branch up to the head, with its state and files.
      parameters:
      - in: query
        name: format
        schema:
          enum:
          - jsonl
          - markdown
          type: string
          x-spec-enum-id: c89a5365e92bd8e6
          default: jsonl
          minLength: 1
        description: |-
          * `jsonl` - jsonl
          * `markdown` - markdown
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/jsonl:
              schema:
                type: string
            text/markdown:
              schema:
                type: string
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/files/:
    get:
      operationId: sessions_files_list
      description: The files and symbolic links of a snapshot, by path.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: snapshot
        schema:
          type: string
          minLength: 1
        description: By default the head, with the open turn.
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedFileList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: sessions_files_unpack
      description: Lay a zip or a tar, perhaps gzipped, over the workspace in one
        snapshot, as a file is written.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: query
        name: skip_ignored
        schema:
          type: boolean
          default: false
        description: Leave out what git would ignore.
      - in: query
        name: strip
        schema:
          type: integer
          maximum: 1024
          minimum: 0
          default: 0
        description: How many leading folders to drop.
      tags:
      - sessions
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Unpacked'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/files/{path}:
    get:
      operationId: sessions_files_retrieve
      description: A file's bytes, or a symbolic link's target.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: path
        name: path
        schema:
          type: string
          pattern: ^[\s\S]+$
        required: true
      - in: query
        name: snapshot
        schema:
          type: string
          minLength: 1
        description: By default the head, with the open turn.
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    put:
      operationId: sessions_files_update
      description: Write a file in a new snapshot. While a run waits it joins the
        open turn; while one is running, 409.
      parameters:
      - in: query
        name: executable
        schema:
          type: boolean
        description: By default a file stays as it was.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: path
        name: path
        schema:
          type: string
          pattern: ^[\s\S]+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WrittenFile'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: sessions_files_destroy
      description: Remove a file or a folder in a new snapshot, under the rules for
        writing one. Earlier snapshots keep it.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: path
        name: path
        schema:
          type: string
          pattern: ^[\s\S]+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Removal'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/fork/:
    post:
      operationId: sessions_fork_create
      description: Start a new session from one of its snapshots. Nothing is copied.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ForkRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/merge/:
    post:
      operationId: sessions_merge_create
      description: Merge the files of a branch or a fork, line by line, in a new snapshot.
        A conflict changes nothing.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MergeRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MergeError'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/messages/:
    get:
      operationId: sessions_messages_list
      description: The messages of one branch, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: snapshot
        schema:
          type: string
          minLength: 1
        description: By default the head, with the open turn.
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMessageList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/push/:
    post:
      operationId: sessions_push_create
      description: Queue a run that commits what has changed since the clone, and
        pushes it. It is never forced.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PushRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/rewind/:
    post:
      operationId: sessions_rewind_create
      description: Move the head to any of its snapshots. Nothing is deleted.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RewindRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/runs/:
    get:
      operationId: sessions_runs_list
      description: The session's runs, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: sessions_runs_create
      description: Send an input.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Run'
          description: ''
        '200':
          content:
            text/event-stream:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  event:
                    type: string
                  data:
                    type: string
                    contentMediaType: application/json
                    contentSchema:
                      $ref: '#/components/schemas/Frame'
          description: Server-sent events, each of this shape.
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/shares/:
    get:
      operationId: sessions_shares_list
      description: With whom the session is shared.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedShareList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/shares/{username}/:
    put:
      operationId: sessions_shares_update
      description: Let a user read the session and its subagents, and as an operator
        also send, cancel and decide.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ShareRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Share'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: sessions_shares_destroy
      description: Take a share back, or give up one's own. Their streams close, and
        their runs are cancelled.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/snapshots/:
    get:
      operationId: sessions_snapshots_list
      description: The snapshots of all its branches, inherited ones too, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSnapshotList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/state/:
    put:
      operationId: sessions_state_update
      description: Replace the state in a new snapshot. While a run waits it joins
        the open turn; while one is running, 409.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StateRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/stream/:
    get:
      operationId: sessions_stream_retrieve
      description: The session's events and deltas, from the start by default. It
        stays open.
      parameters:
      - in: header
        name: Last-Event-ID
        schema:
          type: string
        description: Takes the place of `after`.
      - in: query
        name: after
        schema:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          default: 0
        description: The last `seq` that you have.
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/event-stream:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  event:
                    type: string
                  data:
                    type: string
                    contentMediaType: application/json
                    contentSchema:
                      $ref: '#/components/schemas/Frame'
          description: Server-sent events, each of this shape.
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/turns/:
    get:
      operationId: sessions_turns_list
      description: The turns of the session's own runs, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTurnList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/unsent/:
    get:
      operationId: sessions_unsent_list
      description: The runs that were cancelled in the queue and not yet retried or
        dismissed, as their inputs came.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRunList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/{id}/waiting/:
    get:
      operationId: sessions_waiting_list
      description: The calls that wait for a person or a client, in the session and
        in its subagents, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - sessions
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedToolCallList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/sessions/import/:
    post:
      operationId: sessions_import_create
      description: Make a session of an export. A bad or cut-off file is refused by
        its line, and nothing is stored.
      parameters:
      - in: query
        name: project
        schema:
          type: string
          minLength: 1
        description: The project to put the session in.
      tags:
      - sessions
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/skills/:
    get:
      operationId: skills_list
      description: The site's library. Everyone reads the active skills and the drafts
        that they asked for; staff change them.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - skills
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSkillList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: skills_create
      description: The site's library. Everyone reads the active skills and the drafts
        that they asked for; staff change them.
      tags:
      - skills
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SkillRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Skill'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/skills/{name}/:
    get:
      operationId: skills_retrieve
      description: The site's library. Everyone reads the active skills and the drafts
        that they asked for; staff change them.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - skills
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Skill'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: skills_partial_update
      description: The site's library. Everyone reads the active skills and the drafts
        that they asked for; staff change them.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - skills
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSkillRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Skill'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: skills_destroy
      description: The site's library. Everyone reads the active skills and the drafts
        that they asked for; staff change them.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - skills
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/snapshots/{id}/:
    get:
      operationId: snapshots_retrieve
      description: One snapshot, with its state.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - snapshots
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SnapshotWithState'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/:
    get:
      operationId: suites_list
      description: Sets of cases on which to evaluate agents. A suite is its project's,
        or else its owner's.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - suites
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSuiteList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: suites_create
      description: Sets of cases on which to evaluate agents. A suite is its project's,
        or else its owner's.
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SuiteRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{name}/:
    get:
      operationId: suites_retrieve
      description: Sets of cases on which to evaluate agents. A suite is its project's,
        or else its owner's.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: suites_partial_update
      description: Sets of cases on which to evaluate agents. A suite is its project's,
        or else its owner's.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSuiteRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suite'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: suites_destroy
      description: Delete it with its cases and evaluations. The sessions that the
        cases point at stay.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{name}/cases/:
    get:
      operationId: suites_cases_list
      description: Those that you may read, oldest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedCaseList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: suites_cases_create
      description: Add a past run or a typed input. A run that is in the suite already
        answers 200 with its case.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CaseRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{name}/evaluations/:
    get:
      operationId: suites_evaluations_list
      description: Newest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEvaluationList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: suites_evaluations_create
      description: Run each case that you may read, in isolation.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{name}/import/:
    post:
      operationId: suites_import_create
      description: Add typed cases from CSV or JSON Lines. A bad file is refused by
        its line, and nothing is stored.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddedCases'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/suites/{name}/runs/:
    post:
      operationId: suites_runs_create
      description: Add all runs that match, of live sessions. Those that cannot be
        cases are counted as `skipped`.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[^/\x00]+$
        required: true
      tags:
      - suites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RunFilterRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddedCases'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tokens/:
    get:
      operationId: tokens_list
      description: The caller's own API tokens.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - tokens
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTokenList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: tokens_create
      description: Make a token that can do all that you can. It is shown only now,
        and never outlives the one that asks.
      tags:
      - tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewToken'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tokens/{token_id}/:
    delete:
      operationId: tokens_destroy
      description: Revoke a token, and those that were made with it, other than the
        one that asks.
      parameters:
      - in: path
        name: token_id
        schema:
          type: string
        required: true
      tags:
      - tokens
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-calls/:
    get:
      operationId: tool_calls_list
      description: |-
        The caller's calls, or those of a session or run that they may read, oldest first.

        An evaluation's calls show only for their session or run.
      parameters:
      - in: query
        name: all
        schema:
          type: boolean
          default: false
        description: Everyone's, for staff and reviewers.
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      - in: query
        name: project
        schema:
          type: string
          minLength: 1
        description: All of that project's, whoever owns them.
      - in: query
        name: run
        schema:
          type: string
          minLength: 1
      - in: query
        name: session
        schema:
          type: string
          minLength: 1
      - in: query
        name: shared
        schema:
          type: boolean
          default: false
        description: Those that others have shared with the caller.
      - in: query
        name: status
        schema:
          enum:
          - pending
          - running
          - waiting
          - succeeded
          - failed
          - denied
          - cancelled
          type: string
          x-spec-enum-id: 59a0ce72a642a6f1
          minLength: 1
        description: |-
          * `pending` - pending
          * `running` - running
          * `waiting` - waiting
          * `succeeded` - succeeded
          * `failed` - failed
          * `denied` - denied
          * `cancelled` - cancelled
      tags:
      - tool-calls
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedToolCallList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-calls/{id}/:
    get:
      operationId: tool_calls_retrieve
      description: The base of the REST API's views. An end user gets only what `end_user_routes`
        names.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - tool-calls
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolCall'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-calls/{id}/decide/:
    post:
      operationId: tool_calls_decide_create
      description: Run a call that waits, refuse it, or give its result.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - tool-calls
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DecideRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolCall'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-servers/:
    get:
      operationId: tool_servers_list
      description: MCP servers, for staff only. One that an agent uses cannot be deleted
        or renamed.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - tool-servers
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedToolServerList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: tool_servers_create
      description: MCP servers, for staff only. One that an agent uses cannot be deleted
        or renamed.
      tags:
      - tool-servers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ToolServerRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolServer'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-servers/{name}/:
    get:
      operationId: tool_servers_retrieve
      description: MCP servers, for staff only. One that an agent uses cannot be deleted
        or renamed.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[\w-]+$
        required: true
      tags:
      - tool-servers
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolServer'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: tool_servers_partial_update
      description: MCP servers, for staff only. One that an agent uses cannot be deleted
        or renamed.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[\w-]+$
        required: true
      tags:
      - tool-servers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedToolServerRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ToolServer'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: tool_servers_destroy
      description: MCP servers, for staff only. One that an agent uses cannot be deleted
        or renamed.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[\w-]+$
        required: true
      tags:
      - tool-servers
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tool-servers/{name}/tools/:
    get:
      operationId: tool_servers_tools_list
      description: 'Connect to the server and list its tools, on one page. If that
        fails: 409 `unreachable`, with the cause.'
      parameters:
      - in: path
        name: name
        schema:
          type: string
          pattern: ^[\w-]+$
        required: true
      tags:
      - tool-servers
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedServedToolList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tools/:
    get:
      operationId: tools_list
      description: The Python tools that agents can name, on one page. The approval
        `conditional` is decided for each call.
      tags:
      - tools
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedToolList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/usage/:
    get:
      operationId: usage_list
      description: What the caller's model calls used, summed for each key, on one
        page. `cost` leaves out `unpriced_calls`.
      parameters:
      - in: query
        name: all
        schema:
          type: boolean
          default: false
        description: Everyone's, for staff and reviewers.
      - in: query
        name: by
        schema:
          type: string
          minLength: 1
          default: day
        description: One of day, model, agent, version, project, user, end_user and
          metadata.KEY. A day ends at midnight UTC.
      - in: query
        name: created_after
        schema:
          type: string
          format: date-time
      - in: query
        name: created_before
        schema:
          type: string
          format: date-time
      - in: query
        name: end_user
        schema:
          type: string
          minLength: 1
          maxLength: 200
        description: Your own id for a person who has no account here.
      - in: query
        name: project
        schema:
          type: string
          minLength: 1
        description: All that was spent in it, by whomever.
      - in: query
        name: purpose
        schema:
          enum:
          - live
          - replay
          - evaluation
          type: string
          x-spec-enum-id: 70f619d52afa5c53
          minLength: 1
        description: |-
          By default live, or that of `session`.

          * `live` - live
          * `replay` - replay
          * `evaluation` - evaluation
      - in: query
        name: session
        schema:
          type: string
          minLength: 1
        description: Only this one's calls and its subagents', also once it is deleted.
      tags:
      - usage
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UsageTotals'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/:
    get:
      operationId: users_list
      description: Accounts, by user name. For staff; only a superuser appoints staff,
        and renames or disables them.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - users
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedUserList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: users_create
      description: Make an account without a password. Its link signs the person in
        once, and is shown only now.
      tags:
      - users
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UserRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvitedUser'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/{username}/:
    get:
      operationId: users_retrieve
      description: Accounts, by user name. For staff; only a superuser appoints staff,
        and renames or disables them.
      parameters:
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[\w.@+-]+$
        required: true
      tags:
      - users
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: users_partial_update
      description: Accounts, by user name. For staff; only a superuser appoints staff,
        and renames or disables them.
      parameters:
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[\w.@+-]+$
        required: true
      tags:
      - users
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedUserRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/users/{username}/invite/:
    post:
      operationId: users_invite_create
      description: Make a new sign-in link for an account that is not yet in use.
        The earlier ones stop working.
      parameters:
      - in: path
        name: username
        schema:
          type: string
          pattern: ^[\w.@+-]+$
        required: true
      tags:
      - users
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvitedUser'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/:
    get:
      operationId: webhooks_list
      description: Addresses that are told when a run ends or waits. The signing `secret`
        is shown only when it is made.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - webhooks
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: webhooks_create
      description: Addresses that are told when a run ends or waits. The signing `secret`
        is shown only when it is made.
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
        required: true
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/:
    get:
      operationId: webhooks_retrieve
      description: Addresses that are told when a run ends or waits. The signing `secret`
        is shown only when it is made.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - webhooks
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: webhooks_partial_update
      description: Addresses that are told when a run ends or waits. The signing `secret`
        is shown only when it is made.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - webhooks
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedWebhookRequest'
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: webhooks_destroy
      description: Addresses that are told when a run ends or waits. The signing `secret`
        is shown only when it is made.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - webhooks
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/deliveries/:
    get:
      operationId: webhooks_deliveries_list
      description: The delivery log, newest first.
      parameters:
      - name: cursor
        schema:
          type: string
        description: From the `next` of the page before.
        in: query
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
      tags:
      - webhooks
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeliveryList'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/deliveries/{delivery}/retry/:
    post:
      operationId: webhooks_deliveries_retry_create
      description: Make one more attempt at a delivery that has ended.
      parameters:
      - in: path
        name: delivery
        schema:
          type: string
        required: true
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - webhooks
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/webhooks/{id}/rotate/:
    post:
      operationId: webhooks_rotate_create
      description: Replace the secret.
      parameters:
      - in: path
        name: id
        schema:
          type: string
          pattern: ^\w+$
        required: true
      tags:
      - webhooks
      security:
      - bearer: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
          description: ''
        '400':
          description: Bad input
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '401':
          description: Not signed in
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '403':
          description: Not allowed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '404':
          description: Not found, or another user's
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '409':
          description: Wrong state
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '413':
          description: Too large
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '415':
          description: The body is not marked as JSON
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '429':
          description: Too many
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: The database is unavailable
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
components:
  schemas:
    AddedCases:
      type: object
      properties:
        added:
          type: integer
        present:
          type: integer
        skipped:
          type: integer
      required:
      - added
      - present
      - skipped
    Agent:
      type: object
      properties:
        name:
          type: string
        model:
          type: string
        instructions:
          type: string
        tools:
          type: array
          items:
            type: string
        approvals:
          type: object
          additionalProperties:
            type: string
        budget:
          type: object
          additionalProperties: {}
        network:
          type: boolean
        subagents:
          oneOf:
          - type: array
            items:
              type: string
          - type: 'null'
        recall:
          type: boolean
        output_schema:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: 'null'
        environment:
          oneOf:
          - type: string
          - type: 'null'
        skills:
          oneOf:
          - type: array
            items:
              type: string
          - type: 'null'
        settings:
          type: object
          additionalProperties: {}
        project:
          oneOf:
          - type: string
          - type: 'null'
        retired:
          type: boolean
        version:
          type: integer
        revision:
          type: integer
        created_at:
          type: string
          format: date-time
      required:
      - approvals
      - budget
      - created_at
      - environment
      - instructions
      - model
      - name
      - network
      - output_schema
      - project
      - recall
      - retired
      - revision
      - settings
      - skills
      - subagents
      - tools
      - version
    AgentRequest:
      type: object
      properties:
        model:
          type: string
          minLength: 1
        instructions:
          type: string
        tools:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 1000
        approvals:
          type: object
          description: Tool name to "never", "once", "always" or "other".
        budget:
          $ref: '#/components/schemas/Budget'
        network:
          type: boolean
          description: Let its shell reach the network, unless `allowed_hosts` narrow
            that.
        settings:
          $ref: '#/components/schemas/Settings'
        subagents:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
          description: 'Whom `task` may name. Null: all.'
          maxItems: 1000
        recall:
          type: boolean
          description: Tell it what is remembered of its user. By default true.
        output_schema:
          type:
          - object
          - 'null'
          description: A JSON Schema that its answers must fit.
        environment:
          type:
          - string
          - 'null'
          minLength: 1
          description: What its shell's commands run in.
        skills:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
          description: 'Those of the library. Null: all.'
          maxItems: 1000
        note:
          type: string
          description: Kept with the version that this makes.
        name:
          type: string
          minLength: 1
          maxLength: 100
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: Only its members then see the agent.
        retired:
          type: boolean
          description: Refused for new sessions and runs. Sessions that have it go
            on.
      required:
      - model
      - name
      additionalProperties: false
    AgentVersion:
      type: object
      properties:
        version:
          type: integer
        definition:
          $ref: '#/components/schemas/Definition'
        author:
          oneOf:
          - type: string
          - type: 'null'
        note:
          type: string
        live:
          type: boolean
        draft:
          type: boolean
        revision:
          type: integer
        created_at:
          type: string
          format: date-time
        published_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - author
      - created_at
      - definition
      - draft
      - live
      - note
      - published_at
      - revision
      - version
    Allowance:
      type: object
      properties:
        user:
          type: string
        daily_cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        concurrent_runs:
          oneOf:
          - type: integer
          - type: 'null'
        spent_today:
          type: number
          format: double
      required:
      - concurrent_runs
      - daily_cost
      - spent_today
      - user
    Application:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Applied'
      required:
      - results
    Applied:
      type: object
      properties:
        kind:
          type: string
        name:
          type: string
        outcome:
          enum:
          - created
          - changed
          - drafted
          - unchanged
          type: string
        before:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: 'null'
        after:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: 'null'
        secrets:
          type: object
          additionalProperties:
            type: string
        version:
          oneOf:
          - type: integer
          - type: 'null'
        held_back:
          type: array
          items:
            type: string
        kept_cases:
          type: integer
        skipped_cases:
          type: integer
      required:
      - after
      - before
      - held_back
      - kept_cases
      - kind
      - name
      - outcome
      - secrets
      - skipped_cases
      - version
    ApplyRequest:
      type: object
      properties:
        models:
          type: object
          additionalProperties:
            type: object
        tool_servers:
          type: object
          additionalProperties:
            type: object
        environments:
          type: object
          additionalProperties:
            type: object
        agents:
          type: object
          additionalProperties:
            type: object
        suites:
          type: object
          additionalProperties:
            type: object
        dry_run:
          type: boolean
          description: Answer as if it were applied, and change nothing.
        draft:
          type: boolean
          description: Store changes to agents as drafts, and hold back others that
            would go live.
        delete_cases:
          type: boolean
          description: Delete the cases that a suite's `cases` lack.
        skip_missing_runs:
          type: boolean
          description: Leave out the cases whose runs the site lacks.
        note:
          type: string
          description: Of the versions that it makes.
          maxLength: 2000
      additionalProperties: false
    Attempt:
      type: object
      properties:
        at:
          type: string
          format: date-time
        status:
          oneOf:
          - type: integer
          - type: 'null'
        error:
          oneOf:
          - type: string
          - type: 'null'
      required:
      - at
      - error
      - status
    AuditEntry:
      type: object
      properties:
        id:
          type: integer
        at:
          type: string
          format: date-time
        actor:
          oneOf:
          - type: string
          - type: 'null'
        action:
          type: string
        target:
          type: string
        changes:
          type: object
          additionalProperties: {}
      required:
      - action
      - actor
      - at
      - changes
      - id
      - target
    BisectRequest:
      type: object
      properties:
        case:
          type: string
          minLength: 1
          description: One that failed in this evaluation.
        good_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: By default the last that it passed on.
      required:
      - case
      additionalProperties: false
    Bisection:
      type: object
      properties:
        id:
          type: string
        evaluation:
          type: string
        case:
          type: string
        status:
          type: string
        good_version:
          type: integer
        bad_version:
          type: integer
        verdict:
          oneOf:
          - type: string
          - type: 'null'
        version:
          oneOf:
          - type: integer
          - type: 'null'
        detail:
          oneOf:
          - type: string
          - type: 'null'
        steps:
          type: array
          items:
            $ref: '#/components/schemas/BisectionStep'
        created_at:
          type: string
          format: date-time
        ended_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - bad_version
      - case
      - created_at
      - detail
      - ended_at
      - evaluation
      - good_version
      - id
      - status
      - steps
      - verdict
      - version
    BisectionStep:
      type: object
      properties:
        version:
          type: integer
        passed:
          type: integer
        failed:
          type: integer
        errors:
          type: integer
        pending:
          type: integer
      required:
      - errors
      - failed
      - passed
      - pending
      - version
    Budget:
      additionalProperties: false
      properties:
        max_turns:
          exclusiveMinimum: 0
          maximum: 1000000000000000
          title: Max Turns
          type: integer
          description: By default 50.
        max_seconds:
          description: Of work; waiting is free. By default 900.
          exclusiveMinimum: 0
          maximum: 316224000
          title: Max Seconds
          type: number
        max_tokens:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000000
            type: integer
          - type: 'null'
          description: Input and output together.
          title: Max Tokens
        max_cost:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          description: USD.
          title: Max Cost
        turn_timeout:
          description: Seconds of a silent model; 600 for Ollama and local models.
            By default 120.
          exclusiveMinimum: 0
          maximum: 316224000
          title: Turn Timeout
          type: number
        retry_seconds:
          description: For one model call. By default 120.
          maximum: 316224000
          minimum: 0
          title: Retry Seconds
          type: number
        soft_turns:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000000000
            type: integer
          - type: 'null'
          description: Ask whether to go on, every so many turns.
          title: Soft Turns
        wait_seconds:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 316224000
            type: number
          - type: 'null'
          description: Deny an approval or a question that waits this long.
          title: Wait Seconds
      type: object
    Call:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        arguments:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: string
        client:
          type: boolean
      required:
      - arguments
      - id
      - name
    Case:
      type: object
      properties:
        id:
          type: string
        suite:
          type: string
        name:
          type: string
        run:
          oneOf:
          - type: string
          - type: 'null'
        input:
          type: string
        checks:
          type: array
          items:
            type: object
            additionalProperties: {}
        created_at:
          type: string
          format: date-time
      required:
      - checks
      - created_at
      - id
      - input
      - name
      - run
      - suite
    CaseRequest:
      type: object
      properties:
        name:
          type: string
          maxLength: 200
        input:
          type: string
          minLength: 1
          description: For a typed case.
        checks:
          type: array
          items:
            type: object
          description: 'Objects with a `type` and its fields: contains (text); not_contains
            (text); matches (pattern); calls (tool, arguments); never_calls (tool,
            arguments); same_calls; command (command); judge (rubric, model). A case
            from a run has same_calls by default.'
          maxItems: 50
        run:
          type: string
          minLength: 1
          description: One that has ended, in the place of an input.
      additionalProperties: false
    ClientTool:
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        parameters:
          type: object
          additionalProperties: {}
      required:
      - description
      - name
      - parameters
    ClientToolRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
        description:
          type: string
          default: ''
        parameters:
          type: object
          description: A JSON Schema.
      required:
      - name
      additionalProperties: false
    CloneRequest:
      type: object
      properties:
        repository:
          type: string
          minLength: 1
        ref:
          type:
          - string
          - 'null'
          description: A branch, a tag or a commit.
      required:
      - repository
      additionalProperties: false
    CompareRequest:
      type: object
      properties:
        input:
          type: string
          minLength: 1
        models:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 6
          minItems: 2
        snapshot:
          type:
          - string
          - 'null'
          minLength: 1
          description: By default the head.
      required:
      - input
      - models
      additionalProperties: false
    Comparison:
      type: object
      properties:
        id:
          type: string
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Run'
      required:
      - id
      - runs
    DecideRequest:
      type: object
      properties:
        decision:
          enum:
          - approve
          - deny
          - answer
          type: string
          description: |-
            * `approve` - approve
            * `deny` - deny
            * `answer` - answer
          x-spec-enum-id: 3fdb9de13357498f
        text:
          type: string
          description: A note for the model, or the result of `answer`.
        waiting_for:
          enum:
          - approval
          - answer
          - unknown_outcome
          - budget
          - subagent
          - client
          type: string
          x-spec-enum-id: b4ae8188e2b6a98a
          description: |-
            409 unless the call waits for that.

            * `approval` - approval
            * `answer` - answer
            * `unknown_outcome` - unknown_outcome
            * `budget` - budget
            * `subagent` - subagent
            * `client` - client
        wait_number:
          type: integer
          minimum: 0
          description: 409 unless it is the call's, as you read it.
      required:
      - decision
      additionalProperties: false
    Definition:
      type: object
      properties:
        name:
          type: string
        model:
          type: string
        instructions:
          type: string
        tools:
          type: array
          items:
            type: string
        approvals:
          type: object
          additionalProperties:
            type: string
        budget:
          type: object
          additionalProperties: {}
        network:
          type: boolean
        subagents:
          oneOf:
          - type: array
            items:
              type: string
          - type: 'null'
        recall:
          type: boolean
        output_schema:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: 'null'
        environment:
          oneOf:
          - type: string
          - type: 'null'
        skills:
          oneOf:
          - type: array
            items:
              type: string
          - type: 'null'
        settings:
          type: object
          additionalProperties: {}
      required:
      - approvals
      - budget
      - environment
      - instructions
      - model
      - name
      - network
      - output_schema
      - recall
      - settings
      - skills
      - subagents
      - tools
    Definitions:
      type: object
      properties:
        models:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {}
        tool_servers:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {}
        environments:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {}
        agents:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {}
        suites:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {}
        secrets:
          type: array
          items:
            $ref: '#/components/schemas/StoredSecret'
      required:
      - agents
      - environments
      - models
      - secrets
      - suites
      - tool_servers
    Delivery:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
        session:
          type: string
        seq:
          type: integer
        status:
          type: string
        attempts:
          type: array
          items:
            $ref: '#/components/schemas/Attempt'
        next_attempt_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - attempts
      - created_at
      - id
      - next_attempt_at
      - seq
      - session
      - status
      - type
    DraftRequest:
      type: object
      properties:
        model:
          type: string
          minLength: 1
        instructions:
          type: string
        tools:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 1000
        approvals:
          type: object
          description: Tool name to "never", "once", "always" or "other".
        budget:
          $ref: '#/components/schemas/Budget'
        network:
          type: boolean
          description: Let its shell reach the network, unless `allowed_hosts` narrow
            that.
        settings:
          $ref: '#/components/schemas/Settings'
        subagents:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
          description: 'Whom `task` may name. Null: all.'
          maxItems: 1000
        recall:
          type: boolean
          description: Tell it what is remembered of its user. By default true.
        output_schema:
          type:
          - object
          - 'null'
          description: A JSON Schema that its answers must fit.
        environment:
          type:
          - string
          - 'null'
          minLength: 1
          description: What its shell's commands run in.
        skills:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
          description: 'Those of the library. Null: all.'
          maxItems: 1000
        note:
          type: string
          description: Kept with the version that this makes.
        name:
          type: string
          minLength: 1
          description: Only the agent's own, as a version's `definition` has it.
          maxLength: 100
      additionalProperties: false
    EndUserAllowance:
      type: object
      properties:
        id:
          type: string
        end_user:
          oneOf:
          - type: string
          - type: 'null'
        daily_cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        concurrent_runs:
          oneOf:
          - type: integer
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - concurrent_runs
      - created_at
      - daily_cost
      - end_user
      - id
    EndUserAllowanceRequest:
      type: object
      properties:
        daily_cost:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000000
          description: USD a UTC day.
          minimum: 0
        concurrent_runs:
          type:
          - integer
          - 'null'
          maximum: 1000000
          minimum: 0
        end_user:
          type:
          - string
          - 'null'
          minLength: 1
          description: 'Null: each who has no caps of their own.'
          maxLength: 200
      additionalProperties: false
    EndUserToken:
      type: object
      properties:
        token:
          type: string
        expires_at:
          type: string
          format: date-time
      required:
      - expires_at
      - token
    EndUserTokenRequest:
      type: object
      properties:
        end_user:
          type: string
          minLength: 1
          description: Your own id for a person who has no account here.
          maxLength: 200
        agents:
          type: array
          items:
            type: string
            minLength: 1
          description: The first is its default.
          maxItems: 100
          minItems: 1
        context:
          type: object
          description: For the tools and hooks of its runs.
        write_state:
          type: boolean
          description: Let it set its sessions' state.
        expires_in:
          type: integer
          maximum: 86400
          minimum: 1
          description: Seconds; by default an hour.
      required:
      - agents
      - end_user
      additionalProperties: false
    Environment:
      type: object
      properties:
        name:
          type: string
        setup:
          type: string
        variables:
          type: object
          additionalProperties:
            type: string
        secret_names:
          type: array
          items:
            type: string
        allowed_hosts:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
      required:
      - allowed_hosts
      - created_at
      - name
      - secret_names
      - setup
      - variables
    EnvironmentRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        setup:
          type:
          - string
          - 'null'
          description: bash commands that prepare a checkout.
        variables:
          type: object
          description: Names to values. It replaces all of them.
        secrets:
          type: object
          description: Never read back. Names that are left out keep their values,
            and null removes one.
        allowed_hosts:
          type: array
          items:
            type: string
            minLength: 1
          description: Names, *.example.com or addresses, perhaps :PORT.
      required:
      - name
      additionalProperties: false
    Error:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/Problem'
      required:
      - error
    Evaluation:
      type: object
      properties:
        id:
          type: string
        suite:
          type: string
        agent:
          type: string
        agent_version:
          type: integer
        model:
          oneOf:
          - type: string
          - type: 'null'
        repeats:
          type: integer
        max_cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        baseline:
          oneOf:
          - type: string
          - type: 'null'
        status:
          type: string
        detail:
          oneOf:
          - type: string
          - type: 'null'
        total:
          type: integer
        passed:
          type: integer
        failed:
          type: integer
        errors:
          type: integer
        pending:
          type: integer
        unrecorded:
          type: integer
        pass_rate:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        interval:
          oneOf:
          - type: array
            items:
              type: number
              format: double
          - type: 'null'
        mean_cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        median_seconds:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        p95_seconds:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        rates:
          type: object
          additionalProperties:
            type: number
            format: double
        flaky:
          type: array
          items:
            type: string
        regressions:
          type: array
          items:
            type: string
        fixes:
          type: array
          items:
            type: string
        comparison:
          oneOf:
          - $ref: '#/components/schemas/PairedTest'
          - type: 'null'
        usage:
          $ref: '#/components/schemas/Usage'
        owner:
          type: string
        created_at:
          type: string
          format: date-time
        ended_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - agent
      - agent_version
      - baseline
      - comparison
      - created_at
      - detail
      - ended_at
      - errors
      - failed
      - fixes
      - flaky
      - id
      - interval
      - max_cost
      - mean_cost
      - median_seconds
      - model
      - owner
      - p95_seconds
      - pass_rate
      - passed
      - pending
      - rates
      - regressions
      - repeats
      - status
      - suite
      - total
      - unrecorded
      - usage
    EvaluationRequest:
      type: object
      properties:
        agent:
          type: string
          minLength: 1
        agent_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: By default the one that is live now.
        model:
          type:
          - string
          - 'null'
          minLength: 1
          description: By default the version's own.
        repeats:
          type: integer
          maximum: 20
          minimum: 1
          description: Tries of each case.
        max_cost:
          type:
          - number
          - 'null'
          format: double
          description: USD, for all runs, subagents and judges.
        baseline:
          type:
          - string
          - 'null'
          minLength: 1
          description: An evaluation of the same suite, to compare with.
      required:
      - agent
      additionalProperties: false
    Feedback:
      type: object
      properties:
        run:
          type: string
        score:
          type: integer
        comment:
          type: string
        user:
          type: string
        end_user:
          oneOf:
          - type: string
          - type: 'null'
        at:
          type: string
          format: date-time
      required:
      - at
      - comment
      - end_user
      - run
      - score
      - user
    File:
      type: object
      properties:
        path:
          type: string
        size:
          type: integer
        executable:
          type: boolean
        link:
          oneOf:
          - type: string
          - type: 'null'
      required:
      - executable
      - link
      - path
      - size
    Forecast:
      type: object
      properties:
        sessions:
          type: integer
        cases:
          type: integer
      required:
      - cases
      - sessions
    ForkRequest:
      type: object
      properties:
        snapshot:
          type:
          - string
          - 'null'
          minLength: 1
          description: By default the head.
        agent:
          type: string
          minLength: 1
        agent_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: 'Pins that version of the agent. Null: whichever is live.'
        model:
          type:
          - string
          - 'null'
          minLength: 1
        title:
          type: string
          maxLength: 200
      additionalProperties: false
    Frame:
      type: object
      properties:
        type:
          type: string
        seq:
          type: integer
        session:
          type: string
        run:
          oneOf:
          - type: string
          - type: 'null'
        at:
          type: string
          format: date-time
        data:
          type: object
          additionalProperties: {}
      required:
      - at
      - data
      - run
      - session
      - type
    InvitedUser:
      type: object
      properties:
        username:
          type: string
        email:
          type: string
        is_active:
          type: boolean
        reviewer:
          type: boolean
        is_staff:
          type: boolean
        may_appoint_staff:
          type: boolean
        created_at:
          type: string
          format: date-time
        signed_in_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        sign_in_link:
          type: string
      required:
      - created_at
      - email
      - is_active
      - is_staff
      - may_appoint_staff
      - reviewer
      - sign_in_link
      - signed_in_at
      - username
    Me:
      type: object
      properties:
        username:
          type: string
        email:
          type: string
        is_active:
          type: boolean
        reviewer:
          type: boolean
        is_staff:
          type: boolean
        may_appoint_staff:
          type: boolean
        created_at:
          type: string
          format: date-time
        signed_in_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        token:
          oneOf:
          - $ref: '#/components/schemas/Token'
          - type: 'null'
      required:
      - created_at
      - email
      - is_active
      - is_staff
      - may_appoint_staff
      - reviewer
      - signed_in_at
      - token
      - username
    Member:
      type: object
      properties:
        user:
          type: string
        role:
          type: string
        from_sso:
          type: boolean
      required:
      - from_sso
      - role
      - user
    MemberRequest:
      type: object
      properties:
        role:
          enum:
          - viewer
          - operator
          - editor
          type: string
          description: |-
            * `viewer` - viewer
            * `operator` - operator
            * `editor` - editor
          x-spec-enum-id: 3ab84baab1a3d759
      required:
      - role
      additionalProperties: false
    Memory:
      type: object
      properties:
        id:
          type: string
        text:
          type: string
        end_user:
          oneOf:
          - type: string
          - type: 'null'
        session:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - end_user
      - id
      - session
      - text
    MemoryRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          maxLength: 1000
        end_user:
          type:
          - string
          - 'null'
          minLength: 1
          description: 'Whom it is about. Null: you.'
          maxLength: 200
      required:
      - text
      additionalProperties: false
    MergeError:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/MergeProblem'
      required:
      - error
    MergeProblem:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
        paths:
          type: array
          items:
            type: string
      required:
      - code
      - message
    MergeRequest:
      type: object
      properties:
        snapshot:
          type: string
          minLength: 1
          description: Of one of the session's branches, or of a session that shares
            history with it.
        head:
          type:
          - string
          - 'null'
          minLength: 1
          description: Refuse if the session's head is not this snapshot.
      required:
      - snapshot
      additionalProperties: false
    Message:
      type: object
      properties:
        id:
          type: string
        turn:
          oneOf:
          - type: string
          - type: 'null'
        role:
          enum:
          - user
          - assistant
          - tool
          type: string
        author:
          oneOf:
          - type: string
          - type: 'null'
        text:
          type: string
        thinking:
          type: string
        tool_calls:
          type: array
          items:
            $ref: '#/components/schemas/Call'
        tool_call:
          oneOf:
          - type: string
          - type: 'null'
        interrupted:
          type: boolean
        automatic:
          type: boolean
        attachments:
          type: array
          items:
            type: string
        snapshot:
          type: string
      required:
      - attachments
      - author
      - automatic
      - id
      - interrupted
      - role
      - snapshot
      - text
      - thinking
      - tool_call
      - tool_calls
      - turn
    Model:
      type: object
      properties:
        name:
          type: string
        provider:
          type: string
        protocol:
          oneOf:
          - type: string
          - type: 'null'
        model_id:
          type: string
        base_url:
          oneOf:
          - type: string
          - type: 'null'
        has_key:
          type: boolean
        key_refused:
          type: boolean
        has_answered:
          type: boolean
        context_window:
          oneOf:
          - type: integer
          - type: 'null'
        input_price:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        output_price:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        cached_input_price:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        cache_write_price:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        fallback:
          oneOf:
          - type: string
          - type: 'null'
        retired:
          type: boolean
        settings:
          type: object
          additionalProperties: {}
        revision:
          type: integer
        created_at:
          type: string
          format: date-time
      required:
      - base_url
      - cache_write_price
      - cached_input_price
      - context_window
      - created_at
      - fallback
      - has_answered
      - has_key
      - input_price
      - key_refused
      - model_id
      - name
      - output_price
      - protocol
      - provider
      - retired
      - revision
      - settings
    ModelRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        provider:
          enum:
          - openai
          - anthropic
          - google
          - openrouter
          - azure
          - bedrock
          - vertex
          - ollama
          - openai-compatible
          - local
          type: string
          description: |-
            * `openai` - openai
            * `anthropic` - anthropic
            * `google` - google
            * `openrouter` - openrouter
            * `azure` - azure
            * `bedrock` - bedrock
            * `vertex` - vertex
            * `ollama` - ollama
            * `openai-compatible` - openai-compatible
            * `local` - local
          x-spec-enum-id: d91117ca8e8f7ab5
        protocol:
          enum:
          - responses
          - chat
          - null
          type:
          - string
          - 'null'
          x-spec-enum-id: e2e43f383451c99b
          description: |-
            Null: chosen for the model.

            * `responses` - responses
            * `chat` - chat
        model_id:
          type: string
          minLength: 1
          maxLength: 500
        base_url:
          type:
          - string
          - 'null'
          maxLength: 500
        api_key:
          type:
          - string
          - 'null'
          description: Never read back.
          maxLength: 10000
        context_window:
          type:
          - integer
          - 'null'
          minimum: 1
        input_price:
          type:
          - number
          - 'null'
          format: double
          description: USD a million tokens.
          minimum: 0
        output_price:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
        cached_input_price:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
        cache_write_price:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
        fallback:
          type:
          - string
          - 'null'
          minLength: 1
        settings:
          $ref: '#/components/schemas/Settings'
        retired:
          type: boolean
          description: Refused for new sessions and runs. Sessions that have it go
            on.
      required:
      - model_id
      - name
      - provider
      additionalProperties: false
    NewFeedbackRequest:
      type: object
      properties:
        score:
          type: integer
          description: 1 for a good answer, -1 for a bad one.
        comment:
          type: string
          description: If it is left out, your earlier one stays.
      required:
      - score
      additionalProperties: false
    NewToken:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        starts_with:
          type: string
        made_with:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        last_used_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        expires_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        token:
          type: string
      required:
      - created_at
      - expires_at
      - id
      - last_used_at
      - made_with
      - name
      - starts_with
      - token
    PaginatedAgentList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Agent'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedAgentVersionList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/AgentVersion'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedAuditEntryList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/AuditEntry'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedCaseList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Case'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedDeliveryList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedEndUserAllowanceList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/EndUserAllowance'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedEnvironmentList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Environment'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedEvaluationList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Evaluation'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedFeedbackList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Feedback'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedFileList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/File'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedFrameList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Frame'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedMemberList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Member'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedMemoryList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Memory'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedMessageList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Message'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedModelList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Model'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedProjectList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Project'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedRepositoryList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Repository'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedResultList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Result'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedRunList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Run'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedScheduleList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Schedule'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedServedToolList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/ServedTool'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedSessionList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Session'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedShareList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Share'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedSkillList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Skill'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedSnapshotList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Snapshot'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedSuiteList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Suite'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedTokenList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Token'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedToolCallList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/ToolCall'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedToolList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Tool'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedToolServerList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/ToolServer'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedTurnList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Turn'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedUserList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/User'
        next:
          type:
          - string
          - 'null'
          format: uri
    PaginatedWebhookList:
      type: object
      required:
      - results
      - next
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
        next:
          type:
          - string
          - 'null'
          format: uri
    PairedTest:
      type: object
      properties:
        cases:
          type: integer
        better:
          type: integer
        worse:
          type: integer
        difference:
          type: number
          format: double
        p_value:
          type: number
          format: double
        significant:
          type: boolean
      required:
      - better
      - cases
      - difference
      - p_value
      - significant
      - worse
    PastMessageRequest:
      type: object
      properties:
        role:
          enum:
          - user
          - assistant
          type: string
          description: |-
            * `user` - user
            * `assistant` - assistant
          x-spec-enum-id: da623bca3e193af6
        text:
          type: string
          minLength: 1
      required:
      - role
      - text
      additionalProperties: false
    PatchedAgentRequest:
      type: object
      properties:
        model:
          type: string
          minLength: 1
        instructions:
          type: string
        tools:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 1000
        approvals:
          type: object
          description: Tool name to "never", "once", "always" or "other".
        budget:
          $ref: '#/components/schemas/Budget'
        network:
          type: boolean
          description: Let its shell reach the network, unless `allowed_hosts` narrow
            that.
        settings:
          $ref: '#/components/schemas/Settings'
        subagents:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
          description: 'Whom `task` may name. Null: all.'
          maxItems: 1000
        recall:
          type: boolean
          description: Tell it what is remembered of its user. By default true.
        output_schema:
          type:
          - object
          - 'null'
          description: A JSON Schema that its answers must fit.
        environment:
          type:
          - string
          - 'null'
          minLength: 1
          description: What its shell's commands run in.
        skills:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
          description: 'Those of the library. Null: all.'
          maxItems: 1000
        note:
          type: string
          description: Kept with the version that this makes.
        name:
          type: string
          minLength: 1
          maxLength: 100
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: Only its members then see the agent.
        retired:
          type: boolean
          description: Refused for new sessions and runs. Sessions that have it go
            on.
      additionalProperties: false
    PatchedAllowanceRequest:
      type: object
      properties:
        daily_cost:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000000
          description: USD a UTC day.
          minimum: 0
        concurrent_runs:
          type:
          - integer
          - 'null'
          maximum: 1000000
          minimum: 0
      additionalProperties: false
    PatchedCaseChangesRequest:
      type: object
      properties:
        name:
          type: string
          maxLength: 200
        input:
          type: string
          minLength: 1
          description: For a typed case.
        checks:
          type: array
          items:
            type: object
          description: 'Objects with a `type` and its fields: contains (text); not_contains
            (text); matches (pattern); calls (tool, arguments); never_calls (tool,
            arguments); same_calls; command (command); judge (rubric, model). A case
            from a run has same_calls by default.'
          maxItems: 50
      additionalProperties: false
    PatchedEndUserAllowanceRequest:
      type: object
      properties:
        daily_cost:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000000
          description: USD a UTC day.
          minimum: 0
        concurrent_runs:
          type:
          - integer
          - 'null'
          maximum: 1000000
          minimum: 0
        end_user:
          type:
          - string
          - 'null'
          minLength: 1
          description: 'Null: each who has no caps of their own.'
          maxLength: 200
      additionalProperties: false
    PatchedEnvironmentRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        setup:
          type:
          - string
          - 'null'
          description: bash commands that prepare a checkout.
        variables:
          type: object
          description: Names to values. It replaces all of them.
        secrets:
          type: object
          description: Never read back. Names that are left out keep their values,
            and null removes one.
        allowed_hosts:
          type: array
          items:
            type: string
            minLength: 1
          description: Names, *.example.com or addresses, perhaps :PORT.
      additionalProperties: false
    PatchedMemoryRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          maxLength: 1000
        end_user:
          type:
          - string
          - 'null'
          minLength: 1
          description: 'Whom it is about. Null: you.'
          maxLength: 200
      additionalProperties: false
    PatchedModelRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        provider:
          enum:
          - openai
          - anthropic
          - google
          - openrouter
          - azure
          - bedrock
          - vertex
          - ollama
          - openai-compatible
          - local
          type: string
          description: |-
            * `openai` - openai
            * `anthropic` - anthropic
            * `google` - google
            * `openrouter` - openrouter
            * `azure` - azure
            * `bedrock` - bedrock
            * `vertex` - vertex
            * `ollama` - ollama
            * `openai-compatible` - openai-compatible
            * `local` - local
          x-spec-enum-id: d91117ca8e8f7ab5
        protocol:
          enum:
          - responses
          - chat
          - null
          type:
          - string
          - 'null'
          x-spec-enum-id: e2e43f383451c99b
          description: |-
            Null: chosen for the model.

            * `responses` - responses
            * `chat` - chat
        model_id:
          type: string
          minLength: 1
          maxLength: 500
        base_url:
          type:
          - string
          - 'null'
          maxLength: 500
        api_key:
          type:
          - string
          - 'null'
          description: Never read back.
          maxLength: 10000
        context_window:
          type:
          - integer
          - 'null'
          minimum: 1
        input_price:
          type:
          - number
          - 'null'
          format: double
          description: USD a million tokens.
          minimum: 0
        output_price:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
        cached_input_price:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
        cache_write_price:
          type:
          - number
          - 'null'
          format: double
          minimum: 0
        fallback:
          type:
          - string
          - 'null'
          minLength: 1
        settings:
          $ref: '#/components/schemas/Settings'
        retired:
          type: boolean
          description: Refused for new sessions and runs. Sessions that have it go
            on.
      additionalProperties: false
    PatchedProjectRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        retention_days:
          type:
          - integer
          - 'null'
          maximum: 36500
          description: Sessions without activity for this long are deleted.
          minimum: 1
        daily_cost:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000000
          description: USD a UTC day, for all together.
          minimum: 0
      additionalProperties: false
    PatchedRepositoryRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: Its operators may use it, in its sessions.
        url:
          type: string
          minLength: 1
          description: https, ssh or file, without a credential.
          maxLength: 1000
        secret:
          type:
          - string
          - 'null'
          description: A token, user:password, or a private key for ssh. Never read
            back; empty or null removes it.
          maxLength: 20000
        known_hosts:
          type: string
          description: As ssh-keyscan prints them.
          maxLength: 100000
        branch_prefix:
          type: string
          description: By default agent/.
          maxLength: 100
        users:
          type: array
          items:
            type: string
            minLength: 1
          description: Who may use it besides staff, if it has no project.
          maxItems: 500
        groups:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 500
      additionalProperties: false
    PatchedScheduleRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: By default its agent's or its repository's.
        cron:
          type: string
          minLength: 1
          description: Minute, hour, day, month and weekday.
          maxLength: 200
        time_zone:
          type: string
          minLength: 1
          description: By default UTC.
          maxLength: 64
        agent:
          type: string
          minLength: 1
        model:
          type:
          - string
          - 'null'
          minLength: 1
        repository:
          type:
          - string
          - 'null'
          minLength: 1
          description: It is cloned before the input runs.
        ref:
          type:
          - string
          - 'null'
          description: By default its default branch.
          maxLength: 255
        input:
          type: string
          minLength: 1
        mode:
          enum:
          - chat
          - goal
          type: string
          description: |-
            * `chat` - chat
            * `goal` - goal
          x-spec-enum-id: 797c73ef58026221
        budget:
          $ref: '#/components/schemas/Budget'
        paused:
          type: boolean
      additionalProperties: false
    PatchedSessionRequest:
      type: object
      properties:
        agent:
          type: string
          minLength: 1
        agent_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: 'Pins that version of the agent. Null: whichever is live.'
        model:
          type:
          - string
          - 'null'
          minLength: 1
          description: Null follows the agent's.
        title:
          type: string
          maxLength: 200
        metadata:
          type: object
        ignore_rules:
          type: boolean
          description: Leave the workspace's AGENTS.md out of the instructions.
        context:
          type: object
          description: For tools and hooks; no model sees it.
        instructions:
          type: string
          description: They follow the agent's.
        secrets:
          type: object
          description: For tools; never read back. Names that are left out stay, and
            null removes one.
      additionalProperties: false
    PatchedSkillRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Lowercase letters, digits and hyphens.
          maxLength: 64
        description:
          type: string
          description: What it does and when to use it.
        body:
          type: string
          description: The instructions, in Markdown.
        text:
          type: string
          minLength: 1
          description: A whole SKILL.md, in the place of the description and the body.
        status:
          enum:
          - draft
          - active
          type: string
          x-spec-enum-id: bfb862cdb2d36f11
          description: |-
            A new one is active. "active" accepts a draft.

            * `draft` - draft
            * `active` - active
      additionalProperties: false
    PatchedSuiteRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        project:
          type:
          - string
          - 'null'
          minLength: 1
      additionalProperties: false
    PatchedToolServerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 30
        transport:
          enum:
          - stdio
          - http
          - sse
          type: string
          description: |-
            * `stdio` - stdio
            * `http` - http
            * `sse` - sse
          x-spec-enum-id: 8d78d277e9624bd0
        command:
          type:
          - string
          - 'null'
          maxLength: 500
        args:
          type: array
          items:
            type: string
          maxItems: 1000
        directory:
          type:
          - string
          - 'null'
          maxLength: 500
        env:
          type: object
          description: Never read back. Names that are left out keep their values,
            and null removes one.
        url:
          type:
          - string
          - 'null'
          maxLength: 500
        headers:
          type: object
          description: Never read back. Names that are left out keep their values,
            and null removes one.
        oauth:
          type: boolean
          description: Staff then sign in to it under Settings.
        oauth_scopes:
          type:
          - string
          - 'null'
          maxLength: 1000
        oauth_client_id:
          type:
          - string
          - 'null'
          maxLength: 500
        oauth_issuer:
          type:
          - string
          - 'null'
          maxLength: 500
        oauth_client_secret:
          type: string
          description: Never read back.
          maxLength: 2000
        effect:
          enum:
          - unsafe
          - repeatable
          type: string
          description: |-
            * `unsafe` - unsafe
            * `repeatable` - repeatable
          x-spec-enum-id: 8963354dd8eed6da
        approval:
          enum:
          - never
          - once
          - always
          - other
          type: string
          description: |-
            * `never` - never
            * `once` - once
            * `always` - always
            * `other` - other
          x-spec-enum-id: f283c0060cd41019
        overrides:
          type: object
          description: A tool's name to its own effect, approval or both.
        timeout:
          type: integer
          description: Seconds for one call.
          minimum: 1
      additionalProperties: false
    PatchedUserRequest:
      type: object
      properties:
        username:
          type: string
          minLength: 1
          maxLength: 150
        email:
          type: string
          description: Where notifications go.
          maxLength: 254
        is_active:
          type: boolean
          description: False disables the account, with its tokens and its runs.
        reviewer:
          type: boolean
          description: Reads all sessions and decides their calls.
        is_staff:
          type: boolean
          description: Only a superuser changes it.
      additionalProperties: false
    PatchedWebhookRequest:
      type: object
      properties:
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - run.ended
            - run.waiting
            type: string
            description: |-
              * `run.ended` - run.ended
              * `run.waiting` - run.waiting
            x-spec-enum-id: b9a1a19ddd60eaec
          maxItems: 2
          minItems: 1
        all_sessions:
          type: boolean
          description: Everyone's, for staff.
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: All of its sessions, and no others.
        active:
          type: boolean
      additionalProperties: false
    Problem:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
        fields:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
      required:
      - code
      - message
    Project:
      type: object
      properties:
        name:
          type: string
        retention_days:
          oneOf:
          - type: integer
          - type: 'null'
        daily_cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        spent_today:
          type: number
          format: double
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - daily_cost
      - name
      - retention_days
      - spent_today
    ProjectRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        retention_days:
          type:
          - integer
          - 'null'
          maximum: 36500
          description: Sessions without activity for this long are deleted.
          minimum: 1
        daily_cost:
          type:
          - number
          - 'null'
          format: double
          maximum: 1000000000
          description: USD a UTC day, for all together.
          minimum: 0
      required:
      - name
      additionalProperties: false
    PublishRequest:
      type: object
      properties:
        version:
          type: integer
          maximum: 2147483647
          minimum: 1
          description: A draft, or an earlier version to roll back to.
        replacing:
          type: integer
          maximum: 2147483647
          minimum: 1
          description: 409 if by now another version than this one is live.
      required:
      - version
      additionalProperties: false
    PushRequest:
      type: object
      properties:
        branch:
          type: string
          minLength: 1
        message:
          type: string
          minLength: 1
        head:
          type:
          - string
          - 'null'
          minLength: 1
          description: 'The snapshot that you reviewed: 409 if the files differ.'
      required:
      - branch
      - message
      additionalProperties: false
    Removal:
      type: object
      properties:
        snapshot:
          type: string
      required:
      - snapshot
    ReplayRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          minLength: 1
        agent:
          type:
          - string
          - 'null'
          minLength: 1
        agent_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: 'Pins that version of the agent. Null: whichever is live.'
        isolated:
          type: boolean
          description: Treat its calls as an evaluation does, so that none waits for
            a person.
      additionalProperties: false
    Repository:
      type: object
      properties:
        name:
          type: string
        project:
          oneOf:
          - type: string
          - type: 'null'
        url:
          type: string
        has_secret:
          type: boolean
        known_hosts:
          type: string
        branch_prefix:
          type: string
        users:
          type: array
          items:
            type: string
        groups:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
      required:
      - branch_prefix
      - created_at
      - groups
      - has_secret
      - known_hosts
      - name
      - project
      - url
      - users
    RepositoryRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: Its operators may use it, in its sessions.
        url:
          type: string
          minLength: 1
          description: https, ssh or file, without a credential.
          maxLength: 1000
        secret:
          type:
          - string
          - 'null'
          description: A token, user:password, or a private key for ssh. Never read
            back; empty or null removes it.
          maxLength: 20000
        known_hosts:
          type: string
          description: As ssh-keyscan prints them.
          maxLength: 100000
        branch_prefix:
          type: string
          description: By default agent/.
          maxLength: 100
        users:
          type: array
          items:
            type: string
            minLength: 1
          description: Who may use it besides staff, if it has no project.
          maxItems: 500
        groups:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 500
      required:
      - name
      - url
      additionalProperties: false
    Result:
      type: object
      properties:
        id:
          type: string
        case:
          type: string
        name:
          type: string
        repeat:
          type: integer
        run:
          oneOf:
          - type: string
          - type: 'null'
        session:
          oneOf:
          - type: string
          - type: 'null'
        outcome:
          oneOf:
          - type: string
          - type: 'null'
        checks:
          type: array
          items:
            type: object
            additionalProperties: {}
        detail:
          oneOf:
          - type: string
          - type: 'null'
        unrecorded:
          type: boolean
        cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        seconds:
          oneOf:
          - type: number
            format: double
          - type: 'null'
      required:
      - case
      - checks
      - cost
      - detail
      - id
      - name
      - outcome
      - repeat
      - run
      - seconds
      - session
      - unrecorded
    RetryRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          minLength: 1
        budget:
          allOf:
          - $ref: '#/components/schemas/Budget'
          description: Limits that take the place of those that the run was sent with.
        session:
          type: string
          minLength: 1
          description: A fork from where the run stopped, to go on there.
      additionalProperties: false
    Revocation:
      type: object
      properties:
        revoked:
          type: integer
      required:
      - revoked
    RevocationRequest:
      type: object
      properties:
        end_user:
          type: string
          minLength: 1
          description: Your own id for a person who has no account here.
          maxLength: 200
      required:
      - end_user
      additionalProperties: false
    RewindRequest:
      type: object
      properties:
        snapshot:
          type: string
          minLength: 1
      required:
      - snapshot
      additionalProperties: false
    Run:
      type: object
      properties:
        id:
          type: string
        session:
          type: string
        status:
          enum:
          - queued
          - running
          - waiting
          - cancelling
          - completed
          - failed
          - cancelled
          type: string
        end_reason:
          oneOf:
          - type: string
          - type: 'null'
        detail:
          oneOf:
          - type: string
          - type: 'null'
        goal_reached:
          oneOf:
          - type: boolean
          - type: 'null'
        mode:
          type: string
        priority:
          type: integer
        input:
          type: string
        author:
          oneOf:
          - type: string
          - type: 'null'
        context:
          type: object
          additionalProperties: {}
        instructions:
          type: string
        output_schema:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: 'null'
        client_tools:
          type: array
          items:
            $ref: '#/components/schemas/ClientTool'
        output:
          oneOf:
          - type: string
          - type: 'null'
        output_json: {}
        turns:
          type: integer
        usage:
          $ref: '#/components/schemas/Usage'
        snapshot:
          oneOf:
          - type: string
          - type: 'null'
        retry_of:
          oneOf:
          - type: string
          - type: 'null'
        replay_of:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        started_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        ended_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - author
      - client_tools
      - context
      - created_at
      - detail
      - end_reason
      - ended_at
      - goal_reached
      - id
      - input
      - instructions
      - mode
      - output
      - output_json
      - output_schema
      - priority
      - replay_of
      - retry_of
      - session
      - snapshot
      - started_at
      - status
      - turns
      - usage
    RunFilterRequest:
      type: object
      properties:
        status:
          enum:
          - queued
          - running
          - waiting
          - cancelling
          - completed
          - failed
          - cancelled
          type: string
          description: |-
            * `queued` - queued
            * `running` - running
            * `waiting` - waiting
            * `cancelling` - cancelling
            * `completed` - completed
            * `failed` - failed
            * `cancelled` - cancelled
          x-spec-enum-id: fea8daacd04318ee
        end_reason:
          enum:
          - answered
          - done
          - user
          - superseded
          - parent
          - predecessor
          - disabled
          - revoked
          - budget_exhausted
          - agent_stuck
          - connection_lost
          - model_error
          - output_truncated
          - refused
          - invalid_output
          - git_error
          - auth_error
          - context_overflow
          - observation_rejected
          - worker_lost
          - unclassified
          type: string
          description: |-
            * `answered` - answered
            * `done` - done
            * `user` - user
            * `superseded` - superseded
            * `parent` - parent
            * `predecessor` - predecessor
            * `disabled` - disabled
            * `revoked` - revoked
            * `budget_exhausted` - budget_exhausted
            * `agent_stuck` - agent_stuck
            * `connection_lost` - connection_lost
            * `model_error` - model_error
            * `output_truncated` - output_truncated
            * `refused` - refused
            * `invalid_output` - invalid_output
            * `git_error` - git_error
            * `auth_error` - auth_error
            * `context_overflow` - context_overflow
            * `observation_rejected` - observation_rejected
            * `worker_lost` - worker_lost
            * `unclassified` - unclassified
          x-spec-enum-id: 04cc3dda23bf6d45
        feedback:
          enum:
          - 1
          - -1
          type: integer
          x-spec-enum-id: ac4f4a7dd888d3fe
          description: |-
            Those to which somebody gave this score.

            * `1` - 1
            * `-1` - -1
        agent:
          type: string
          minLength: 1
          description: The one that took the run's last turn.
        project:
          type: string
          minLength: 1
          description: All of its runs, and not only your own.
        created_after:
          type: string
          format: date-time
        created_before:
          type: string
          format: date-time
        all:
          type: boolean
          default: false
          description: Everyone's, for staff and reviewers.
        checks:
          type: array
          items:
            type: object
          description: 'Objects with a `type` and its fields: contains (text); not_contains
            (text); matches (pattern); calls (tool, arguments); never_calls (tool,
            arguments); same_calls; command (command); judge (rubric, model). A case
            from a run has same_calls by default.'
          maxItems: 50
      additionalProperties: false
    RunRequest:
      type: object
      properties:
        input:
          type: string
          description: It may be empty if there are attachments.
        model:
          type:
          - string
          - 'null'
          minLength: 1
          description: For this run only.
        agent:
          type:
          - string
          - 'null'
          minLength: 1
          description: For this run only.
        agent_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: 'Pins that version of the agent. Null: whichever is live.'
        mode:
          enum:
          - chat
          - goal
          type: string
          description: |-
            * `chat` - chat
            * `goal` - goal
          x-spec-enum-id: 797c73ef58026221
        budget:
          allOf:
          - $ref: '#/components/schemas/Budget'
          description: It can lower the limits that the agent sets, never raise them.
        on_busy:
          enum:
          - queue
          - steer
          - interrupt
          - reject
          type: string
          description: |-
            * `queue` - queue
            * `steer` - steer
            * `interrupt` - interrupt
            * `reject` - reject
          x-spec-enum-id: d5ccce26ca62de4a
        attachments:
          type: array
          items:
            type: string
            minLength: 1
          description: Paths in the workspace.
          maxItems: 100
        priority:
          type: integer
          maximum: 0
          minimum: -100
          description: Below 0, it lets others go first.
        context:
          type: object
          description: For tools and hooks, over the session's.
        instructions:
          type: string
          description: They follow the agent's and the session's.
        output_schema:
          type:
          - object
          - 'null'
          description: A JSON Schema that the answer must fit.
        client_tools:
          type: array
          items:
            $ref: '#/components/schemas/ClientToolRequest'
          description: Tools that you run yourself.
          maxItems: 128
        stream:
          type: boolean
          description: Answer with the run's stream.
      required:
      - input
      additionalProperties: false
    SavedProject:
      type: object
      properties:
        name:
          type: string
        retention_days:
          oneOf:
          - type: integer
          - type: 'null'
        daily_cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
        spent_today:
          type: number
          format: double
        created_at:
          type: string
          format: date-time
        sessions_to_delete:
          type: integer
      required:
      - created_at
      - daily_cost
      - name
      - retention_days
      - sessions_to_delete
      - spent_today
    Schedule:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        project:
          oneOf:
          - type: string
          - type: 'null'
        cron:
          type: string
        time_zone:
          type: string
        agent:
          type: string
        model:
          oneOf:
          - type: string
          - type: 'null'
        repository:
          oneOf:
          - type: string
          - type: 'null'
        ref:
          oneOf:
          - type: string
          - type: 'null'
        input:
          type: string
        mode:
          type: string
        budget:
          type: object
          additionalProperties: {}
        paused:
          type: boolean
        next_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        last_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        last_session:
          oneOf:
          - type: string
          - type: 'null'
        last_error:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - agent
      - budget
      - created_at
      - cron
      - id
      - input
      - last_at
      - last_error
      - last_session
      - mode
      - model
      - name
      - next_at
      - paused
      - project
      - ref
      - repository
      - time_zone
    ScheduleRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: By default its agent's or its repository's.
        cron:
          type: string
          minLength: 1
          description: Minute, hour, day, month and weekday.
          maxLength: 200
        time_zone:
          type: string
          minLength: 1
          description: By default UTC.
          maxLength: 64
        agent:
          type: string
          minLength: 1
        model:
          type:
          - string
          - 'null'
          minLength: 1
        repository:
          type:
          - string
          - 'null'
          minLength: 1
          description: It is cloned before the input runs.
        ref:
          type:
          - string
          - 'null'
          description: By default its default branch.
          maxLength: 255
        input:
          type: string
          minLength: 1
        mode:
          enum:
          - chat
          - goal
          type: string
          description: |-
            * `chat` - chat
            * `goal` - goal
          x-spec-enum-id: 797c73ef58026221
        budget:
          $ref: '#/components/schemas/Budget'
        paused:
          type: boolean
      required:
      - agent
      - cron
      - input
      - name
      additionalProperties: false
    ServedTool:
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        schema:
          type: object
          additionalProperties: {}
        effect:
          type: string
        approval:
          type: string
        read_only:
          type: boolean
        own_name:
          type: string
        unavailable:
          oneOf:
          - type: string
          - type: 'null'
      required:
      - approval
      - description
      - effect
      - name
      - own_name
      - read_only
      - schema
      - unavailable
    Session:
      type: object
      properties:
        id:
          type: string
        owner:
          type: string
        project:
          oneOf:
          - type: string
          - type: 'null'
        title:
          type: string
        agent:
          type: string
        agent_version:
          oneOf:
          - type: integer
          - type: 'null'
        model:
          type: string
        status:
          enum:
          - idle
          - running
          - waiting
          - ended
          type: string
        head:
          type: string
        state:
          type: object
          additionalProperties: {}
        parent:
          oneOf:
          - type: string
          - type: 'null'
        forked_from:
          oneOf:
          - type: string
          - type: 'null'
        source:
          enum:
          - web
          - api
          - schedule
          - subagent
          - import
          type: string
        purpose:
          enum:
          - live
          - replay
          - evaluation
          type: string
        end_user:
          oneOf:
          - type: string
          - type: 'null'
        metadata:
          type: object
          additionalProperties: {}
        context:
          type: object
          additionalProperties: {}
        instructions:
          type: string
        secret_names:
          type: array
          items:
            type: string
        ignore_rules:
          type: boolean
        usage:
          $ref: '#/components/schemas/Usage'
        created_at:
          type: string
          format: date-time
        updated_at:
          type: string
          format: date-time
      required:
      - agent
      - agent_version
      - context
      - created_at
      - end_user
      - forked_from
      - head
      - id
      - ignore_rules
      - instructions
      - metadata
      - model
      - owner
      - parent
      - project
      - purpose
      - secret_names
      - source
      - state
      - status
      - title
      - updated_at
      - usage
    SessionRequest:
      type: object
      properties:
        agent:
          type: string
          minLength: 1
        agent_version:
          type:
          - integer
          - 'null'
          maximum: 2147483647
          minimum: 1
          description: 'Pins that version of the agent. Null: whichever is live.'
        model:
          type:
          - string
          - 'null'
          minLength: 1
          description: Null follows the agent's.
        title:
          type: string
          maxLength: 200
        metadata:
          type: object
        ignore_rules:
          type: boolean
          description: Leave the workspace's AGENTS.md out of the instructions.
        context:
          type: object
          description: For tools and hooks; no model sees it.
        instructions:
          type: string
          description: They follow the agent's.
        secrets:
          type: object
          description: For tools; never read back. Names that are left out stay, and
            null removes one.
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: By default its agent's.
        end_user:
          type:
          - string
          - 'null'
          minLength: 1
          description: Your own id for a person who has no account here.
          maxLength: 200
        messages:
          type: array
          items:
            $ref: '#/components/schemas/PastMessageRequest'
          description: To start from.
          maxItems: 1000
        state:
          type: object
          description: The first state.
      additionalProperties: false
    Settings:
      additionalProperties: false
      description: What a model or an agent may set. The agent's values win.
      properties:
        temperature:
          anyOf:
          - maximum: 2
            minimum: 0
            type: number
          - type: 'null'
          title: Temperature
        max_tokens:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000
            type: integer
          - type: 'null'
          description: Output tokens of one turn.
          title: Max Tokens
        thinking:
          anyOf:
          - type: boolean
          - enum:
            - minimal
            - low
            - medium
            - high
            - xhigh
            - max
            type: string
          - type: 'null'
          title: Thinking
        top_p:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          title: Top P
        top_k:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000
            type: integer
          - type: 'null'
          title: Top K
        seed:
          anyOf:
          - exclusiveMaximum: 9223372036854775808
            minimum: -9223372036854775808
            type: integer
          - type: 'null'
          title: Seed
        presence_penalty:
          anyOf:
          - maximum: 2
            minimum: -2
            type: number
          - type: 'null'
          title: Presence Penalty
        frequency_penalty:
          anyOf:
          - maximum: 2
            minimum: -2
            type: number
          - type: 'null'
          title: Frequency Penalty
        stop_sequences:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Stop Sequences
        parallel_tool_calls:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Parallel Tool Calls
        cache:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Ask the provider to cache the prompt.
          title: Cache
        extra_body:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          description: Joins the request's JSON as it is.
          title: Extra Body
      type: object
    Share:
      type: object
      properties:
        user:
          type: string
        role:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - role
      - user
    ShareRequest:
      type: object
      properties:
        role:
          enum:
          - viewer
          - operator
          type: string
          description: |-
            * `viewer` - viewer
            * `operator` - operator
          x-spec-enum-id: 06037467ade2dc87
      required:
      - role
      additionalProperties: false
    Skill:
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        body:
          type: string
        text:
          type: string
        status:
          type: string
        error:
          oneOf:
          - type: string
          - type: 'null'
        run:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - body
      - created_at
      - description
      - error
      - name
      - run
      - status
      - text
    SkillRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          description: Lowercase letters, digits and hyphens.
          maxLength: 64
        description:
          type: string
          description: What it does and when to use it.
        body:
          type: string
          description: The instructions, in Markdown.
        text:
          type: string
          minLength: 1
          description: A whole SKILL.md, in the place of the description and the body.
        status:
          enum:
          - draft
          - active
          type: string
          x-spec-enum-id: bfb862cdb2d36f11
          description: |-
            A new one is active. "active" accepts a draft.

            * `draft` - draft
            * `active` - active
      additionalProperties: false
    Snapshot:
      type: object
      properties:
        id:
          type: string
        parent:
          oneOf:
          - type: string
          - type: 'null'
        run:
          oneOf:
          - type: string
          - type: 'null'
        turn:
          oneOf:
          - type: string
          - type: 'null'
        status:
          enum:
          - completed
          - failed
          - cancelled
          type: string
        error:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - created_at
      - error
      - id
      - parent
      - run
      - status
      - turn
    SnapshotWithState:
      type: object
      properties:
        id:
          type: string
        parent:
          oneOf:
          - type: string
          - type: 'null'
        run:
          oneOf:
          - type: string
          - type: 'null'
        turn:
          oneOf:
          - type: string
          - type: 'null'
        status:
          enum:
          - completed
          - failed
          - cancelled
          type: string
        error:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        state:
          type: object
          additionalProperties: {}
      required:
      - created_at
      - error
      - id
      - parent
      - run
      - state
      - status
      - turn
    StateRequest:
      type: object
      properties:
        state:
          type: object
      required:
      - state
      additionalProperties: false
    StoredSecret:
      type: object
      properties:
        kind:
          type: string
        name:
          type: string
        field:
          type: string
      required:
      - field
      - kind
      - name
    Suite:
      type: object
      properties:
        name:
          type: string
        project:
          oneOf:
          - type: string
          - type: 'null'
        owner:
          oneOf:
          - type: string
          - type: 'null'
        cases:
          type: integer
        created_at:
          type: string
          format: date-time
      required:
      - cases
      - created_at
      - name
      - owner
      - project
    SuiteRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        project:
          type:
          - string
          - 'null'
          minLength: 1
      required:
      - name
      additionalProperties: false
    Token:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        starts_with:
          type: string
        made_with:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
        last_used_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        expires_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - created_at
      - expires_at
      - id
      - last_used_at
      - made_with
      - name
      - starts_with
    TokenRequest:
      type: object
      properties:
        name:
          type: string
          description: What will use it.
          maxLength: 100
        expires_in:
          type: integer
          maximum: 315360000
          minimum: 1
          description: Seconds. By default, as long as the asking token.
      additionalProperties: false
    Tool:
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        schema:
          type: object
          additionalProperties: {}
        effect:
          type: string
        approval:
          type: string
        read_only:
          type: boolean
      required:
      - approval
      - description
      - effect
      - name
      - read_only
      - schema
    ToolCall:
      type: object
      properties:
        id:
          type: string
        session:
          type: string
        run:
          type: string
        turn:
          oneOf:
          - type: string
          - type: 'null'
        name:
          type: string
        client:
          type: boolean
        arguments:
          oneOf:
          - type: object
            additionalProperties: {}
          - type: string
        status:
          enum:
          - pending
          - running
          - waiting
          - succeeded
          - failed
          - denied
          - cancelled
          type: string
        waiting_for:
          oneOf:
          - type: string
          - type: 'null'
        wait_number:
          type: integer
        needs_other:
          type: boolean
        result:
          oneOf:
          - type: string
          - type: 'null'
        caveat:
          oneOf:
          - type: string
          - type: 'null'
        output:
          oneOf:
          - type: string
          - type: 'null'
        note:
          oneOf:
          - type: string
          - type: 'null'
        decided_by:
          oneOf:
          - type: string
          - type: 'null'
        decided_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        expires_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        created_at:
          type: string
          format: date-time
        started_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
        ended_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - arguments
      - caveat
      - client
      - created_at
      - decided_at
      - decided_by
      - ended_at
      - expires_at
      - id
      - name
      - needs_other
      - note
      - output
      - result
      - run
      - session
      - started_at
      - status
      - turn
      - wait_number
      - waiting_for
    ToolServer:
      type: object
      properties:
        name:
          type: string
        transport:
          type: string
        command:
          oneOf:
          - type: string
          - type: 'null'
        args:
          type: array
          items:
            type: string
        directory:
          oneOf:
          - type: string
          - type: 'null'
        env_names:
          type: array
          items:
            type: string
        url:
          oneOf:
          - type: string
          - type: 'null'
        header_names:
          type: array
          items:
            type: string
        oauth:
          type: boolean
        oauth_scopes:
          oneOf:
          - type: string
          - type: 'null'
        oauth_client_id:
          oneOf:
          - type: string
          - type: 'null'
        oauth_issuer:
          oneOf:
          - type: string
          - type: 'null'
        effect:
          type: string
        approval:
          type: string
        overrides:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: string
        timeout:
          type: integer
        created_at:
          type: string
          format: date-time
      required:
      - approval
      - args
      - command
      - created_at
      - directory
      - effect
      - env_names
      - header_names
      - name
      - oauth
      - oauth_client_id
      - oauth_issuer
      - oauth_scopes
      - overrides
      - timeout
      - transport
      - url
    ToolServerRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 30
        transport:
          enum:
          - stdio
          - http
          - sse
          type: string
          description: |-
            * `stdio` - stdio
            * `http` - http
            * `sse` - sse
          x-spec-enum-id: 8d78d277e9624bd0
        command:
          type:
          - string
          - 'null'
          maxLength: 500
        args:
          type: array
          items:
            type: string
          maxItems: 1000
        directory:
          type:
          - string
          - 'null'
          maxLength: 500
        env:
          type: object
          description: Never read back. Names that are left out keep their values,
            and null removes one.
        url:
          type:
          - string
          - 'null'
          maxLength: 500
        headers:
          type: object
          description: Never read back. Names that are left out keep their values,
            and null removes one.
        oauth:
          type: boolean
          description: Staff then sign in to it under Settings.
        oauth_scopes:
          type:
          - string
          - 'null'
          maxLength: 1000
        oauth_client_id:
          type:
          - string
          - 'null'
          maxLength: 500
        oauth_issuer:
          type:
          - string
          - 'null'
          maxLength: 500
        oauth_client_secret:
          type: string
          description: Never read back.
          maxLength: 2000
        effect:
          enum:
          - unsafe
          - repeatable
          type: string
          description: |-
            * `unsafe` - unsafe
            * `repeatable` - repeatable
          x-spec-enum-id: 8963354dd8eed6da
        approval:
          enum:
          - never
          - once
          - always
          - other
          type: string
          description: |-
            * `never` - never
            * `once` - once
            * `always` - always
            * `other` - other
          x-spec-enum-id: f283c0060cd41019
        overrides:
          type: object
          description: A tool's name to its own effect, approval or both.
        timeout:
          type: integer
          description: Seconds for one call.
          minimum: 1
      required:
      - name
      - transport
      additionalProperties: false
    Turn:
      type: object
      properties:
        id:
          type: string
        run:
          oneOf:
          - type: string
          - type: 'null'
        index:
          type: integer
        model:
          type: string
        agent:
          type: string
        model_revision:
          oneOf:
          - type: integer
          - type: 'null'
        agent_revision:
          oneOf:
          - type: integer
          - type: 'null'
        agent_version:
          oneOf:
          - type: integer
          - type: 'null'
        status:
          enum:
          - running
          - completed
          - failed
          - cancelled
          type: string
        finish_reason:
          oneOf:
          - type: string
          - type: 'null'
        snapshot:
          type: string
        usage:
          $ref: '#/components/schemas/Usage'
        first_token_ms:
          oneOf:
          - type: integer
          - type: 'null'
        duration_ms:
          oneOf:
          - type: integer
          - type: 'null'
      required:
      - agent
      - agent_revision
      - agent_version
      - duration_ms
      - finish_reason
      - first_token_ms
      - id
      - index
      - model
      - model_revision
      - run
      - snapshot
      - status
      - usage
    Unpacked:
      type: object
      properties:
        snapshot:
          type: string
        files:
          type: integer
        skipped:
          type: integer
      required:
      - files
      - skipped
      - snapshot
    Usage:
      type: object
      properties:
        input_tokens:
          type: integer
        output_tokens:
          type: integer
        cost:
          oneOf:
          - type: number
            format: double
          - type: 'null'
      required:
      - cost
      - input_tokens
      - output_tokens
    UsageTotal:
      type: object
      properties:
        key:
          type: string
        runs:
          type: integer
        input_tokens:
          type: integer
        output_tokens:
          type: integer
        cached_tokens:
          type: integer
        cost:
          type: number
          format: double
        unpriced_calls:
          type: integer
      required:
      - cached_tokens
      - cost
      - input_tokens
      - key
      - output_tokens
      - runs
      - unpriced_calls
    UsageTotals:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/UsageTotal'
        next:
          oneOf:
          - type: string
          - type: 'null'
      required:
      - next
      - results
    User:
      type: object
      properties:
        username:
          type: string
        email:
          type: string
        is_active:
          type: boolean
        reviewer:
          type: boolean
        is_staff:
          type: boolean
        may_appoint_staff:
          type: boolean
        created_at:
          type: string
          format: date-time
        signed_in_at:
          oneOf:
          - type: string
            format: date-time
          - type: 'null'
      required:
      - created_at
      - email
      - is_active
      - is_staff
      - may_appoint_staff
      - reviewer
      - signed_in_at
      - username
    UserRequest:
      type: object
      properties:
        username:
          type: string
          minLength: 1
          maxLength: 150
        email:
          type: string
          description: Where notifications go.
          maxLength: 254
        is_active:
          type: boolean
          description: False disables the account, with its tokens and its runs.
        reviewer:
          type: boolean
          description: Reads all sessions and decides their calls.
        is_staff:
          type: boolean
          description: Only a superuser changes it.
      required:
      - username
      additionalProperties: false
    VersionDiff:
      type: object
      properties:
        from:
          type: integer
        to:
          type: integer
        changes:
          type: object
          additionalProperties: {}
      required:
      - changes
      - from
      - to
    Webhook:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
        events:
          type: array
          items:
            type: string
        all_sessions:
          type: boolean
        project:
          oneOf:
          - type: string
          - type: 'null'
        active:
          type: boolean
        secret:
          type: string
        created_at:
          type: string
          format: date-time
      required:
      - active
      - all_sessions
      - created_at
      - events
      - id
      - project
      - url
    WebhookRequest:
      type: object
      properties:
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            enum:
            - run.ended
            - run.waiting
            type: string
            description: |-
              * `run.ended` - run.ended
              * `run.waiting` - run.waiting
            x-spec-enum-id: b9a1a19ddd60eaec
          maxItems: 2
          minItems: 1
        all_sessions:
          type: boolean
          description: Everyone's, for staff.
        project:
          type:
          - string
          - 'null'
          minLength: 1
          description: All of its sessions, and no others.
        active:
          type: boolean
      required:
      - url
      additionalProperties: false
    WrittenFile:
      type: object
      properties:
        path:
          type: string
        size:
          type: integer
        executable:
          type: boolean
        link:
          oneOf:
          - type: string
          - type: 'null'
        snapshot:
          type: string
      required:
      - executable
      - link
      - path
      - size
      - snapshot
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: From `agentsite token USERNAME`.
    cookieAuth:
      type: apiKey
      in: cookie
      name: agentsite_session
