local M = {}

--- A file chose this text, so it may hold line breaks and control characters.
function M.plain(text)
  return vim.fn.strcharpart((text:gsub('%c+', ' ')), 0, 80)
end

--- The mode's name, followed by whatever the user should know about it.
function M.summary(session)
  local parts = { M.plain(session.mode.name) }
  local function flag(applies, text)
    if applies then
      table.insert(parts, '[' .. text:format(applies) .. ']')
    end
  end
  flag(session.fellBackFrom, '%s is gone')
  flag(session.mode.stale, 'stale')
  flag(session.missedRequest, 'missed %s')
  flag(not session.agentSeen, 'no agent')
  return table.concat(parts, ' ')
end

return M
