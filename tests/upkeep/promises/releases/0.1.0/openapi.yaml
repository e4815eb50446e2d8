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
      description: Instructions, a model, tools and a budget. Staff change them; an
        agent that is in use cannot be deleted.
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
      description: Instructions, a model, tools and a budget. Staff change them; an
        agent that is in use cannot be deleted.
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
      description: Instructions, a model, tools and a budget. Staff change them; an
        agent that is in use cannot be deleted.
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
      description: Instructions, a model, tools and a budget. Staff change them; an
        agent that is in use cannot be deleted.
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
      description: Instructions, a model, tools and a budget. Staff change them; an
        agent that is in use cannot be deleted.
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
  /api/v1/memories/:
    get:
      operationId: memories_list
      description: The lasting facts that the caller's sessions are told.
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
      description: The lasting facts that the caller's sessions are told.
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
      description: The lasting facts that the caller's sessions are told.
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
      description: The lasting facts that the caller's sessions are told.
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
      description: The lasting facts that the caller's sessions are told.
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
      description: Named endpoints. Staff change them; a model that is in use cannot
        be deleted.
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
      description: Named endpoints. Staff change them; a model that is in use cannot
        be deleted.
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
      description: Named endpoints. Staff change them; a model that is in use cannot
        be deleted.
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
      description: Named endpoints. Staff change them; a model that is in use cannot
        be deleted.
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
      description: Named endpoints. Staff change them; a model that is in use cannot
        be deleted.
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
          - budget_exhausted
          - agent_stuck
          - connection_lost
          - model_error
          - output_truncated
          - refused
          - auth_error
          - context_overflow
          - observation_rejected
          - worker_lost
          - unclassified
          type: string
          x-spec-enum-id: a4942f29fafb5b3f
          minLength: 1
        description: |-
          * `answered` - answered
          * `done` - done
          * `user` - user
          * `superseded` - superseded
          * `parent` - parent
          * `predecessor` - predecessor
          * `budget_exhausted` - budget_exhausted
          * `agent_stuck` - agent_stuck
          * `connection_lost` - connection_lost
          * `model_error` - model_error
          * `output_truncated` - output_truncated
          * `refused` - refused
          * `auth_error` - auth_error
          * `context_overflow` - context_overflow
          * `observation_rejected` - observation_rejected
          * `worker_lost` - worker_lost
          * `unclassified` - unclassified
      - name: limit
        schema:
          type: integer
          minimum: 1
          default: 100
        description: Rows a page; 500 at the most.
        in: query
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
      description: The caller's sessions, newest first.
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
        name: model
        schema:
          type: string
          minLength: 1
      - in: query
        name: parent
        schema:
          type: string
          minLength: 1
        description: Lists a session's forks and subagents.
      - in: query
        name: q
        schema:
          type: string
          maxLength: 1000
        description: Words in the title or in a message.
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
      description: The files of a snapshot, by path.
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
  /api/v1/sessions/{id}/files/{path}:
    get:
      operationId: sessions_files_retrieve
      description: A file's bytes.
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
  /api/v1/sessions/import/:
    post:
      operationId: sessions_import_create
      description: Make a session of an export. A bad or cut-off file is refused by
        its line, and nothing is stored.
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
  /api/v1/tool-calls/:
    get:
      operationId: tool_calls_list
      description: The caller's calls, or those of a session or run that they may
        read, oldest first.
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
  /api/v1/webhooks/:
    get:
      operationId: webhooks_list
      description: Addresses that hear when a run ends or waits. The signing `secret`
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
      description: Addresses that hear when a run ends or waits. The signing `secret`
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
      description: Addresses that hear when a run ends or waits. The signing `secret`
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
      description: Addresses that hear when a run ends or waits. The signing `secret`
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
      description: Addresses that hear when a run ends or waits. The signing `secret`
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
        settings:
          type: object
          additionalProperties: {}
        revision:
          type: integer
        created_at:
          type: string
          format: date-time
      required:
      - approvals
      - budget
      - created_at
      - instructions
      - model
      - name
      - network
      - revision
      - settings
      - tools
    AgentRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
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
          description: Tool name to "never", "once" or "always".
        budget:
          $ref: '#/components/schemas/Budget'
        network:
          type: boolean
          description: Let its shell reach the network.
        settings:
          $ref: '#/components/schemas/Settings'
      required:
      - model
      - name
      additionalProperties: false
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
          description: Seconds of a silent model. By default 120.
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
      title: Budget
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
      required:
      - arguments
      - id
      - name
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
          description: The reason of `deny`, or the result of `answer`.
      required:
      - decision
      additionalProperties: false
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
    Error:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/Problem'
      required:
      - error
    File:
      type: object
      properties:
        path:
          type: string
        size:
          type: integer
        executable:
          type: boolean
      required:
      - executable
      - path
      - size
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
    Memory:
      type: object
      properties:
        id:
          type: string
        text:
          type: string
        session:
          oneOf:
          - type: string
          - type: 'null'
        created_at:
          type: string
          format: date-time
      required:
      - created_at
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
      required:
      - text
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
        fallback:
          oneOf:
          - type: string
          - type: 'null'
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
      - cached_input_price
      - context_window
      - created_at
      - fallback
      - has_key
      - input_price
      - key_refused
      - model_id
      - name
      - output_price
      - provider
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
          - ollama
          - openai-compatible
          - local
          type: string
          description: |-
            * `openai` - openai
            * `anthropic` - anthropic
            * `google` - google
            * `openrouter` - openrouter
            * `ollama` - ollama
            * `openai-compatible` - openai-compatible
            * `local` - local
          x-spec-enum-id: b52488875c47c80e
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
          minimum: 0
          description: USD a million tokens.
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
        fallback:
          type:
          - string
          - 'null'
          minLength: 1
        settings:
          $ref: '#/components/schemas/Settings'
      required:
      - model_id
      - name
      - provider
      additionalProperties: false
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
    PatchedAgentRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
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
          description: Tool name to "never", "once" or "always".
        budget:
          $ref: '#/components/schemas/Budget'
        network:
          type: boolean
          description: Let its shell reach the network.
        settings:
          $ref: '#/components/schemas/Settings'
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
          minimum: 0
          description: USD a UTC day.
        concurrent_runs:
          type:
          - integer
          - 'null'
          maximum: 1000000
          minimum: 0
      additionalProperties: false
    PatchedMemoryRequest:
      type: object
      properties:
        text:
          type: string
          minLength: 1
          maxLength: 1000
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
          - ollama
          - openai-compatible
          - local
          type: string
          description: |-
            * `openai` - openai
            * `anthropic` - anthropic
            * `google` - google
            * `openrouter` - openrouter
            * `ollama` - ollama
            * `openai-compatible` - openai-compatible
            * `local` - local
          x-spec-enum-id: b52488875c47c80e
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
          minimum: 0
          description: USD a million tokens.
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
        fallback:
          type:
          - string
          - 'null'
          minLength: 1
        settings:
          $ref: '#/components/schemas/Settings'
      additionalProperties: false
    PatchedScheduleRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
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
          type: string
          description: |-
            * `stdio` - stdio
            * `http` - http
          x-spec-enum-id: d30850c70246085d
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
          type: string
          description: |-
            * `never` - never
            * `once` - once
            * `always` - always
          x-spec-enum-id: 3b6f60dec2563e69
        overrides:
          type: object
          description: A tool's name to its own effect, approval or both.
        timeout:
          type: integer
          maximum: 86400
          minimum: 1
          description: Seconds for one call.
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
      additionalProperties: false
    RetryRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          minLength: 1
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
        mode:
          type: string
        input:
          type: string
        output:
          oneOf:
          - type: string
          - type: 'null'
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
      - created_at
      - detail
      - end_reason
      - ended_at
      - id
      - input
      - mode
      - output
      - replay_of
      - retry_of
      - session
      - snapshot
      - started_at
      - status
      - turns
      - usage
    RunRequest:
      type: object
      properties:
        input:
          type: string
          minLength: 1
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
        stream:
          type: boolean
          description: Answer with the run's stream.
      required:
      - input
      additionalProperties: false
    Schedule:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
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
      - time_zone
    ScheduleRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 150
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
      - schema
      - unavailable
    Session:
      type: object
      properties:
        id:
          type: string
        owner:
          type: string
        title:
          type: string
        agent:
          type: string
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
        metadata:
          type: object
          additionalProperties: {}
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
      - created_at
      - forked_from
      - head
      - id
      - ignore_rules
      - metadata
      - model
      - owner
      - parent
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
      title: ModelSettings
      type: object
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
      required:
      - approval
      - description
      - effect
      - name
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
        result:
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
      - created_at
      - decided_at
      - decided_by
      - ended_at
      - expires_at
      - id
      - name
      - result
      - run
      - session
      - started_at
      - status
      - turn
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
          type: string
          description: |-
            * `stdio` - stdio
            * `http` - http
          x-spec-enum-id: d30850c70246085d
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
          type: string
          description: |-
            * `never` - never
            * `once` - once
            * `always` - always
          x-spec-enum-id: 3b6f60dec2563e69
        overrides:
          type: object
          description: A tool's name to its own effect, approval or both.
        timeout:
          type: integer
          maximum: 86400
          minimum: 1
          description: Seconds for one call.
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
        snapshot:
          type: string
      required:
      - executable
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
