"""The requests that allow a denied call, and list and revoke what is allowed."""

from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import request_views, results
from lsp_server.protocol.params import AllowOnceParams, AllowParams, GrantParams, Params
from lsp_server.system import locks
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    @server.request("modes/allowOnce")
    def allow_once(workspace: Workspace, params: AllowOnceParams) -> results.ExceptionView:
        return request_views.allow_once(workspace, params.id)

    @server.request("modes/allow")
    async def allow(workspace: Workspace, params: AllowParams) -> results.AllowView:
        if not params.always:
            return request_views.allow(workspace, params.id, params.seconds, dry_run=bool(params.dry_run))
        if params.seconds is not None:
            raise JsonRpcInvalidParams("Give either seconds or always.")
        async with locks.exclusively_async(server.host.folders.saving_lock):
            return request_views.allow_always(
                workspace, params.id, params.basis, dry_run=bool(params.dry_run)
            )

    @server.request("modes/grants")
    def grants(workspace: Workspace, params: Params) -> results.GrantsView:
        return request_views.all_grants(workspace)

    @server.request("modes/revoke")
    async def revoke(workspace: Workspace, params: GrantParams) -> results.MessageView:
        async with locks.exclusively_async(server.host.folders.saving_lock):
            return request_views.revoke(workspace, params.id)
