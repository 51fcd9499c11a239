<plugins>
  <plugin name="cache" class="org.example.Cache" enabled="true" description="Keeps answers for an hour" />
  <plugin name="audit" class="org.example.Audit" enabled="false" description="Writes every request to a log" />
  <plugin name="limit" class="org.example.Limit" enabled="true" description="Refuses more than ten calls a second" />
</plugins>
