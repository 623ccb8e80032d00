// VS Code's Agent Host imports @microsoft/copilot-sdk, which is not published. This offers the public
// @github/copilot-sdk under that name. The two differ in that the first nests its options.

import * as sdk from "@github/copilot-sdk";

export * from "@github/copilot-sdk";

export const RuntimeConnection = { forSpawnedStdio: sdk.RuntimeConnection.forStdio };

export class CopilotClient extends sdk.CopilotClient {
  constructor({ mode, runtime, github, clientInfo }) {
    const { token, useLoggedInUser } = github;
    super({ mode, connection: runtime, gitHubToken: token, useLoggedInUser, clientInfo });
  }

  createSession(options) {
    return super.createSession(flat(options));
  }

  resumeSession(id, options) {
    return super.resumeSession(id, flat(options));
  }
}

function flat({ tools, hooks, github, permissions, mcp, agents, state, ...rest }) {
  const { sessionId, clientName, model, workingDirectory, configDirectory, systemMessage } = rest;
  return {
    ...{ sessionId, clientName, model, workingDirectory, configDirectory, systemMessage },
    ...rest.events,
    ...rest.interaction,
    ...rest.filesystem,
    tools: tools?.definitions,
    toolSearch: tools?.search,
    availableTools: tools?.availableTools,
    excludedTools: tools?.excludedTools,
    hooks: hooks?.handlers,
    gitHubToken: github?.token,
    gitHubTokenProvider: github?.tokenProvider,
    enableSessionTelemetry: false,
    onPermissionRequest: permissions?.onRequest,
    permissionMode: permissions?.mode,
    mcpServers: mcp?.servers,
    disabledMcpServers: mcp?.disabledServers,
    customAgents: agents?.definitions,
    agent: agents?.selected,
    infiniteSessions: state?.infiniteSessions,
    featureFlags: rest.experiments?.flags,
    enableExperimentalMode: rest.experiments?.enableExperimentalMode,
  };
}
