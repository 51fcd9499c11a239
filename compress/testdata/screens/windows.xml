<Window AutomationId="" ClassName="Ferry" IsEnabled="True" IsOffscreen="False" HasKeyboardFocus="False" Name="Sign in" x="0" y="0" width="800" height="600">
  <Pane AutomationId="" ClassName="Grid" IsEnabled="True" IsOffscreen="False" HasKeyboardFocus="False" Name="" x="0" y="30" width="800" height="570">
    <Edit AutomationId="email" ClassName="TextBox" IsEnabled="True" IsOffscreen="False" HasKeyboardFocus="True" Name="Email" Value="ada@example.com" x="20" y="60" width="400" height="30" />
    <Edit AutomationId="secret" ClassName="PasswordBox" IsEnabled="True" IsOffscreen="False" IsPassword="True" Name="PIN" Value="hunter2" x="20" y="100" width="400" height="30" />
    <Button AutomationId="submit" ClassName="Button" IsEnabled="False" IsOffscreen="False" HasKeyboardFocus="False" Name="Continue" x="20" y="140" width="100" height="30" />
  </Pane>
</Window>
